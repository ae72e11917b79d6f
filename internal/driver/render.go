package driver

import (
	"cmp"
	"fmt"
	"io"

	"github.com/agentlint/agentlint/internal/driver/baseline"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/report"
	"github.com/agentlint/agentlint/internal/terminal"
)

// Style returns the layout for results, which go to Output or else to Stdout.
func (o *Options) Style() report.Options {
	if o.Output != "" {
		return styleFor(o.Color, io.Discard)
	}
	return styleFor(o.Color, o.Stdout)
}

func styleFor(color terminal.Mode, w io.Writer) report.Options {
	return report.Options{Palette: terminal.NewPalette(color, w), Columns: terminal.Columns(w)}
}

func (r *run) render() (*product, error) {
	rep, err := r.buildReport()
	if err != nil {
		return nil, err
	}
	out := &product{Outcome: Outcome{Incomplete: rep.FilesSkipped > 0}}
	style, warningStyle := r.Style(), styleFor(r.Color, r.Stderr)
	style.Path, warningStyle.Path = r.displayPath, r.displayPath
	// Annotations on stdout land in the same log as stderr.
	if r.Format != GitHub || r.Output != "" {
		if err := report.Problems(&out.warnings, rep.Problems, warningStyle); err != nil {
			return nil, err
		}
	}
	switch {
	case r.Why.File != "":
		err = r.writeWhy(&out.results, rep, style)
	case r.Inventory:
		err = writeInventory(&out.results, r.Format, rep, style)
	case r.WriteBaseline != "":
		err = r.recordBaseline(out, rep)
	default:
		out.Findings = len(rep.Findings) > 0
		err = writeFindings(&out.results, r.Format, rep, style)
	}
	return out, err
}

func writeFindings(w io.Writer, format Format, rep *report.Report, style report.Options) error {
	switch format {
	case JSON:
		return report.JSON(w, rep)
	case SARIF:
		return report.SARIF(w, rep)
	case GitHub:
		return report.GitHub(w, rep)
	default:
		return report.Text(w, rep, style)
	}
}

func writeInventory(w io.Writer, format Format, rep *report.Report, style report.Options) error {
	switch format {
	case JSON:
		return report.InventoryJSON(w, rep)
	case Mermaid:
		return report.InventoryMermaid(w, rep)
	default:
		return report.InventoryText(w, rep, style)
	}
}

// recordBaseline accepts this run's findings. An old entry is dropped only if
// this run would have found it again.
func (r *run) recordBaseline(out *product, rep *report.Report) (err error) {
	fresh := baseline.New(plain(rep.Findings))
	note := fmt.Sprintf("Wrote %s to %s", countFindings(len(rep.Findings)), terminal.Escape(r.WriteBaseline))
	if r.accepted != nil {
		// A trace can run through any file, so with one missing nothing is sure.
		blind := out.Incomplete || len(r.Exclude) > 0 || r.MinConfidence > cmp.Or(r.config.MinConfidence, finding.Medium)
		kept := fresh.Carry(r.accepted, func(e baseline.Entry) bool {
			return blind || !r.project.Selects(e.Path) || !r.enabled(e.Rule)
		})
		if kept > 0 {
			note += fmt.Sprintf(", and kept %d that this partial run could not check", kept)
		}
	}
	out.warnings.WriteString(note + ".\n")
	out.baseline, err = fresh.Encode()
	return err
}

func countFindings(n int) string {
	if n == 1 {
		return "1 finding"
	}
	return fmt.Sprintf("%d findings", n)
}
