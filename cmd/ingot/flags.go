package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The annotations of flags.
const (
	fromVariable = "from-variable"
	mayBeEmpty   = "may-be-empty"
)

// setFlagsFromEnvironment gives each flag that the command line left out its INGOT_* variable.
func setFlagsFromEnvironment(flags *pflag.FlagSet) error {
	var failures []error
	flags.VisitAll(func(flag *pflag.Flag) {
		// INGOT_VERSION is a common name in deployment scripts, and no request for --version.
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		variable := "INGOT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" {
			_ = flags.SetAnnotation(flag.Name, fromVariable, []string{variable})
			if err := flags.Set(flag.Name, value); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", variable, err))
			}
		}
	})
	return errors.Join(failures...)
}

// environmentAdvice names the variables behind the flags that an error blames, since the user did
// not type those.
func environmentAdvice(flags *pflag.FlagSet, err error) (advice []string) {
	blamed := regexp.MustCompile(`--[a-z-]+`).FindAllString(err.Error(), -1)
	flags.Visit(func(flag *pflag.Flag) {
		if variable := flag.Annotations[fromVariable]; variable != nil && slices.Contains(blamed, "--"+flag.Name) {
			advice = append(advice, fmt.Sprintf("--%s is set by %s", flag.Name, variable[0]))
		}
	})
	return advice
}

// refuseEmptyFlags catches a script's unset variable. Taken as a flag left out, it would make
// --token-file "$FILE" let everyone in, and --match "$GLOB" pick every key.
func refuseEmptyFlags(flags *pflag.FlagSet) error {
	var failures []error
	flags.Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		isEmpty := flag.Value.String() == "" || isList && len(list.GetSlice()) == 0
		if _, isAllowed := flag.Annotations[mayBeEmpty]; isEmpty && !isAllowed {
			failures = append(failures, fmt.Errorf("--%s is empty: give it a value, or leave it out", flag.Name))
		}
	})
	return errors.Join(failures...)
}

// allowEmpty is for a flag whose empty value has a meaning of its own.
func allowEmpty(flags *pflag.FlagSet, name string) {
	_ = flags.SetAnnotation(name, mayBeEmpty, nil)
}

// refuseIgnored refuses the flags that the chosen one would leave without effect.
func refuseIgnored(flags *pflag.FlagSet, chosen string, ignored ...string) error {
	for _, name := range ignored {
		if flags.Changed(name) {
			return fmt.Errorf("--%s has no meaning with --%s", name, chosen)
		}
	}
	return nil
}

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
