package backtest

import (
	"context"
	"testing"
	"time"

	"callwatch/detectors"
	"callwatch/internal/testenv"
	"callwatch/schemas"
)

func TestAnEditedFileStandsInForTheOneInForce(t *testing.T) {
	const memory = "memory: {tools_used: {table: tool}}\n---\n"
	rules, err := detectors.Load(detectors.File{Name: "ours/again.yaml", Text: []byte(memory + "{rule: again, severity: low, when: tools_used.has(tool)}")})
	testenv.Must(t, err)
	parts := Parts{
		Rules: func() *detectors.RuleSet { return rules }, Budget: detectors.DefaultBudget,
		Replay: func(_ context.Context, _, _ time.Time, visit func(*schemas.Event) error) error {
			return visit(&schemas.Event{Call: schemas.Call{ID: "e1", Kind: schemas.KindToolCall, Session: "s1", Tool: "read"}})
		},
	}
	edited := Draft{Name: "again.yaml", Text: memory + "{rule: again, severity: low, when: not tools_used.has(tool)}"}
	if result, err := parts.run(t.Context(), &input{Body: Drafts{Files: []Draft{edited}}}); err != nil || result.Raised != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
}
