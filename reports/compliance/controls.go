package compliance

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

//go:embed controls.yaml
var controlsFile []byte

const controlsSection = "controls"

// The only two things that a report says of a control.
const (
	evidenceSupplied = "Evidence supplied"
	noEvidence       = "No evidence"
)

type framework struct {
	ID, Title, Note string
	Controls        []control
}

// control is an entry of controls.yaml, which describes the fields.
type control struct {
	ID, Subject     string
	RestsOn         string `yaml:"rests_on"`
	Rules           bool
	Figures, Tables []string
	Limit           string
}

// byControl arranges the other sections' evidence by control.
func byControl(report *Report, rules []Rule) (Section, error) {
	section := newSection(controlsSection)
	section.introduce("Evidence by control",
		"Where this report bears on a control, and what it cannot show. The subjects are paraphrases, and controls that are not listed "+
			"have no evidence here. Whether a control is met is for the auditor to judge.")
	var frameworks []framework
	if err := yaml.UnmarshalWithOptions(controlsFile, &frameworks, yaml.Strict()); err != nil {
		return section, err
	}
	for _, f := range frameworks {
		table := ReportTable{
			ID: section.ID + "." + f.ID, Title: f.Title, Note: f.Note, whole: true,
			Columns: []Column{{"Control", List}, {"Status", Text}, {"Evidence", List}, {"Not shown here", Text}},
		}
		for _, c := range f.Controls {
			status, evidence, err := c.evidence(report, rules)
			if err != nil {
				return section, fmt.Errorf("control %s of %s: %w", c.ID, f.ID, err)
			}
			table.Rows = append(table.Rows, []any{[]string{c.ID, c.Subject}, status, evidence, c.Limit})
		}
		section.Tables = append(section.Tables, table)
	}
	return section, nil
}

func (c *control) evidence(report *Report, rules []Rule) (status string, lines []string, err error) {
	if c.RestsOn == "" {
		return noEvidence, []string{"callwatch records nothing that bears on this."}, nil
	}
	basis, known := report.Figure(c.RestsOn)
	if !known {
		return "", nil, fmt.Errorf("there is no figure %s", c.RestsOn)
	}
	if c.Rules {
		lines = append(lines, c.watchedBy(report, rules))
	}
	for _, id := range c.Figures {
		figure, known := report.Figure(id)
		if !known {
			return "", nil, fmt.Errorf("there is no figure %s", id)
		}
		lines = append(lines, figure.line())
	}
	var titles []string
	for _, id := range c.Tables {
		table, known := report.Table(id)
		if !known {
			return "", nil, fmt.Errorf("there is no table %s", id)
		}
		if len(table.Rows) > 0 {
			titles = append(titles, "“"+table.Title+"”")
		}
	}
	if !basis.positive() {
		return noEvidence, []string{basis.line()}, nil
	}
	if len(titles) > 0 {
		lines = append(lines, "See "+strings.Join(titles, ", "))
	}
	return evidenceSupplied, lines, nil
}

// watchedBy sums up the rules that are tagged with the control.
func (c *control) watchedBy(report *Report, rules []Rule) string {
	table, _ := report.Table("incidents." + findingsTable)
	var watching, findings float64
	var fired []string
	for _, rule := range rules {
		if !slices.Contains(rule.OWASP, c.ID) {
			continue
		}
		watching++
		if i := slices.IndexFunc(table.Rows, func(row []any) bool { return row[0] == rule.ID }); i >= 0 {
			findings += table.Rows[i][1].(float64)
			fired = append(fired, rule.ID)
		}
	}
	line := fmt.Sprintf("Rules now in force for this risk: %s. Their findings: %s", showCount(watching), showCount(findings))
	if len(fired) > 0 {
		line += " (" + strings.Join(fired, ", ") + ")"
	}
	return line
}
