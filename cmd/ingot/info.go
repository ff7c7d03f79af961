package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func newInfoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info",
		Short: "Describe a server and the imports that are running on it",
		Long:  "Describe a server and, for the admin role, the imports that are running on it.",
		Example: `  ingot info
  ingot info --json`,
		Args: cobra.NoArgs,
	}
	connection := addClientFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object: AdminService's InfoResponse, with \"imports\" added")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connection.dial()
		if err != nil {
			return err
		}
		defer client.Close()
		info, err := client.Info(cmd.Context())
		if err != nil {
			return err
		}
		imports, err := client.ListImports(cmd.Context())
		if errors.Is(err, ingot.ErrPermissionDenied) {
			fmt.Fprintln(cmd.ErrOrStderr(), "running imports are left out: they need the admin role")
		} else if err != nil {
			return err
		}
		if *asJSON {
			return printInfoJSON(cmd.OutOrStdout(), info, &pb.ListImportsResponse{Imports: imports})
		}
		return printInfo(cmd.OutOrStdout(), info, imports)
	}
	return cmd
}

func printInfoJSON(out io.Writer, parts ...proto.Message) error {
	merged := map[string]json.RawMessage{}
	for _, part := range parts {
		text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(part)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(text, &merged); err != nil {
			return err
		}
	}
	return json.NewEncoder(out).Encode(merged)
}

func printInfo(out io.Writer, info *pb.InfoResponse, imports []*pb.RunningImport) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(name string, present bool, value any) {
		if present {
			fmt.Fprintf(table, "%s\t%v\n", name, value)
		}
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	line("version", true, info.Version)
	line("backend", true, info.Backend)
	line("durability", true, info.Durability)
	line("uptime", true, info.Uptime.AsDuration().Round(time.Second))
	line("keys", info.Keys != nil, info.GetKeys())
	line("memory", info.MemoryBytes != nil, size(info.GetMemoryBytes()))
	line("max memory", info.GetMaxMemoryBytes() > 0, size(info.GetMaxMemoryBytes()))
	line("disk", info.DiskBytes != nil, size(info.GetDiskBytes()))
	line("field-sets", info.FieldSets != nil, info.GetFieldSets())
	line("snapshots", info.Snapshots != nil, info.GetSnapshots())
	line("last snapshot", info.LastSnapshotAt != nil, info.LastSnapshotAt.AsTime().Format(time.RFC3339))
	line("WRITES REFUSED", info.Failure != "", info.Failure)
	if len(imports) > 0 {
		fmt.Fprintln(table, "\nSTREAM\tIMPORT ID\tPEER\tSTARTED\tNEXT ROW\tREJECTED\tROWS/S")
	}
	for _, running := range imports {
		fmt.Fprintf(table, "%d\t%q\t%s\t%s\t%d\t%d\t%.0f\n", running.GetStreamId(), running.ImportId, running.Peer,
			running.StartedAt.AsTime().Format(time.RFC3339), running.Progress.GetNextRow(), running.Progress.GetRejected(), running.GetRowsPerSecond())
	}
	return table.Flush()
}
