package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ingotdb/ingot/cmd/ingot/internal/pacer"
	"github.com/ingotdb/ingot/server"
)

// drainTimeout is how long running calls get to finish at shutdown.
const drainTimeout = 10 * time.Second

type serveFlags struct {
	listen              string
	insecure            bool
	tls                 server.TLSFiles
	tokenFile           string
	logLevel, logFormat string
	storage             storageFlags
	observe             observeFlags
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server. By default it listens on loopback, and acknowledges a write once it is on disk.
SIGTERM or Ctrl-C stops it cleanly.

Any address but loopback needs TLS with tokens or client certificates, or else --insecure.`,
		Example: `  ingot serve
  ingot serve --data /var/lib/ingot --max-memory 8GiB
  ingot serve --listen :7379 --tls-cert cert.pem --tls-key key.pem --token-file tokens
  ingot serve --backend valkey://10.0.0.1:6379,10.0.0.2:6379`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.storage.check(cmd.Flags()); err != nil {
				return err
			}
			return f.serve(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7379", "the `host:port` to serve on")
	f.storage.add(flags)
	flags.StringVar(&f.tls.Cert, "tls-cert", "", "serve TLS with the certificate in this PEM `file`")
	flags.StringVar(&f.tls.Key, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&f.tls.ClientCA, "tls-client-ca", "", "require client certificates signed by a CA in this PEM `file`")
	flags.StringVar(&f.tokenFile, "token-file", "", "require a token from this `file`, whose lines are 'read|write|admin TOKEN'")
	flags.BoolVar(&f.insecure, "insecure", false, "allow an address other than loopback without TLS and authentication")
	f.observe.add(flags)
	flags.StringVar(&f.logLevel, "log-level", "info", "the least `level` to log: debug (every call), info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "the log's `format`: text or json")
	completeFlag(cmd, "fsync", "always", "everysec")
	completeFlag(cmd, "log-level", "debug", "info", "warn", "error")
	completeFlag(cmd, "log-format", "text", "json")
	return cmd
}

func (f *serveFlags) serve(ctx context.Context) error {
	logger, err := f.logger()
	if err != nil {
		return err
	}
	if (f.tls.Cert == "") != (f.tls.Key == "") || f.tls.ClientCA != "" && f.tls.Cert == "" {
		return errors.New("TLS needs both --tls-cert and --tls-key")
	}
	protected := f.tls.Cert != "" && (f.tokenFile != "" || f.tls.ClientCA != "")
	listener, err := listen("--listen", f.listen, protected || f.insecure,
		"give --tls-cert and --tls-key with --token-file or --tls-client-ca, or else --insecure")
	if err != nil {
		return err
	}
	defer listener.Close()

	options := server.Options{Version: version(), Logger: logger, TLS: f.tls, TokenFile: f.tokenFile}
	stopObserving, err := f.observe.start(ctx, &options, f.insecure)
	if err != nil {
		return err
	}
	defer stopObserving()
	srv, err := server.New(options)
	if err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	go pacer.Run(ctx)
	pacer.KeepSpareThread()

	data, err := f.storage.open(ctx, logger, options.Metrics)
	if err != nil {
		shutDown(srv)
		return err
	}
	srv.Ready(data)
	logger.Info("serving", "address", listener.Addr().String(), "tls", f.tls.Cert != "", "tokens", f.tokenFile != "", "version", version())
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	logger.Info("stopping")
	shutDown(srv)
	if err = cmp.Or(err, data.Close()); err == nil {
		logger.Info("stopped")
	}
	return err
}

func shutDown(srv *server.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	srv.Shutdown(ctx)
}

func (f *serveFlags) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q: give debug, info, warn or error", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch f.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q: give text or json", f.logFormat)
}

// listen opens a port, on loopback only unless exposed is set. It binds the very address that it
// judged, so a name cannot resolve one way for the check and another for the socket.
func listen(flag, address string, exposed bool, remedy string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if !exposed && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s %q is not a loopback address, so others could reach it: %s", flag, address, remedy)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return listener, nil
}
