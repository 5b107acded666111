package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/spf13/cobra"

	"callwatch/api/audit"
	"callwatch/api/client"
	"callwatch/internal/terminal"
)

func auditCommands() []*cobra.Command {
	return []*cobra.Command{verifyCommand(), ledgerCommand(), backupCommand(), restoreCommand()}
}

func ledgerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ledger",
		Short: "Show the public key that verifies the trail, and the latest checkpoint",
		Example: `  callwatch ledger --public-key > callwatch.pub
  callwatch ledger --checkpoint >> checkpoints.txt`,
		Args: cobra.NoArgs,
	}
	d := addDailyFlags(command)
	onlyKey := command.Flags().Bool("public-key", false, "print only the public key")
	onlyCheckpoint := command.Flags().Bool("checkpoint", false, "print only the latest signed checkpoint")
	command.MarkFlagsMutuallyExclusive("public-key", "checkpoint", "json")
	command.RunE = d.run(func(cmd *cobra.Command, c *client.Client, _ []string) (err error) {
		var state audit.LedgerState
		if err := c.Get(cmd.Context(), "/v1/ledger", nil, &state); err != nil {
			return err
		}
		switch out := cmd.OutOrStdout(); {
		case d.json:
			return printJSON(cmd, state)
		case *onlyKey:
			_, err = fmt.Fprintln(out, terminal.Safe(state.PublicKey))
		case state.Checkpoint == nil:
			return errors.New("the ledger has no checkpoint yet: try again in a few seconds")
		case *onlyCheckpoint:
			_, err = fmt.Fprint(out, state.Checkpoint.Signed)
		default:
			printLedger(out, state)
		}
		return err
	})
	return command
}

func printLedger(out io.Writer, state audit.LedgerState) {
	anchored, verified := "never: set ledger.file or ledger.webhook", "never: run callwatch verify"
	if !state.Anchored.IsZero() {
		anchored = showTime(state.Anchored)
	}
	if last := state.Verification; last != nil {
		verified = fmt.Sprintf("%s by %s. %s", showTime(last.Time), last.Actor, last.Summary())
	}
	fmt.Fprintf(out, "Public key     %s\n", terminal.Safe(state.PublicKey))
	fmt.Fprintf(out, "Checkpoint     %d, of %s\n", state.Checkpoint.Number, showTime(state.Checkpoint.Time))
	fmt.Fprintf(out, "Sent outside   %s\nVerified       %s\n", anchored, terminal.Safe(verified))
}

func incidentsExportCommand(r *remote) *cobra.Command {
	command := &cobra.Command{
		Use:   "export ID",
		Short: "Save an incident's evidence bundle, which callwatch verify checks without a store",
		Args:  cobra.ExactArgs(1),
	}
	output := command.Flags().StringP("output", "o", "", "the `FILE` to write (default callwatch-ID.zip)")
	command.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := r.client()
		if err != nil {
			return err
		}
		return saveDownload(cmd, c, incidentPath(args[0])+"/evidence", nil, cmp.Or(*output, "callwatch-"+url.PathEscape(args[0])+".zip"))
	}
	return command
}
