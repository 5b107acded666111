package compliance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"callwatch/schemas"
	"callwatch/store"
	"callwatch/store/ledger"
)

// eachAction visits the actions of a type with their data, from the start of the period up to a time.
func eachAction[T any](b *builder, actionType string, to time.Time, visit func(*schemas.Action, T)) {
	if !b.reads() {
		return
	}
	query := store.Query{Filter: store.Is("type", actionType), From: b.Period.From, To: to}
	b.err = store.Each(b.ctx, b.Store.Actions, query, func(action *schemas.Action) error {
		var data T
		if err := json.Unmarshal([]byte(action.Data), &data); err != nil {
			return fmt.Errorf("read action %s: %w", action.ID, err)
		}
		visit(action, data)
		return nil
	})
}

// integrity reports the verifications since the period began, as an earlier one says nothing of the period's rows.
func (b *builder) integrity() {
	var all []ledger.Verification
	if b.Verified != nil {
		all = append(all, *b.Verified)
	}
	eachAction(b, ledger.ActionVerify, b.Now, func(action *schemas.Action, verdict ledger.Integrity) {
		all = append(all, ledger.Verification{Integrity: verdict, Time: action.Time, Actor: action.Actor})
	})
	b.verdict(all)
	table := ReportTable{
		ID: "verifications", Title: "Verifications of the ledger", Empty: "The ledger has not been verified since the period began.",
		Note: "Those by the server since the period began, failures first. Only a checkpoint kept outside shows a cut tail: " +
			"for assurance that does not rest on the server, run callwatch verify with one.",
		Columns: []Column{{"Time", Time}, {"By", Text}, {"Outcome", Text}, {"Rows", Count}, {"Unsealed", Count}, {"Outside checkpoint", Time}},
	}
	for _, intact := range []bool{false, true} {
		for _, v := range all {
			if v.Intact == intact {
				table.Rows = append(table.Rows, []any{b.moment(v.Time), v.Actor, v.Summary(), float64(v.Rows), float64(v.Unsealed), b.moment(v.Outside)})
			}
		}
	}
	b.addTable(table)
}

// verdict sums up verifications, which come the latest first.
func (b *builder) verdict(all []ledger.Verification) {
	verdict := Figure{ID: "ledger", Label: "Ledger's verdict", Unit: Text, Text: "Not verified", Attention: true}
	anchor := Figure{ID: "anchored", Label: "Checkpoint last sent outside", Unit: Text, Text: "Not known"}
	rows := Figure{ID: "verified", Label: "Sealed rows verified", Unit: Count}
	if len(all) > 0 {
		latest, zone := all[0], b.Period.From.Location()
		rows.Value = new(float64(latest.Rows - latest.Unsealed))
		switch {
		case !latest.Intact:
			verdict.Text = "Tampered with"
		case slices.ContainsFunc(all, func(v ledger.Verification) bool { return !v.Intact }):
			verdict.Text = "Intact, but failed earlier"
		case latest.Time.Before(b.cutOff()):
			verdict.Text = "Intact on " + showTime(latest.Time.In(zone)) + "; not verified since"
		default:
			verdict.Text, verdict.Attention = "Intact on "+showTime(latest.Time.In(zone)), false
		}
		if anchor.Text, anchor.Attention = showTime(latest.Anchored.In(zone)), latest.Anchored.Before(b.Period.From); latest.Anchored.IsZero() {
			anchor.Text = "Never"
		}
	}
	b.add(verdict)
	b.add(anchor)
	b.add(rows)
}

func (b *builder) rejections() {
	bySource, total := map[string]*store.Group{}, int64(0)
	eachAction(b, ledger.ActionReject, b.Period.To, func(action *schemas.Action, counts ledger.Rejections) {
		for source, count := range counts {
			if bySource[source] == nil {
				bySource[source] = &store.Group{Keys: []string{source}, Last: action.Time}
			}
			bySource[source].Count += count
			bySource[source].First = action.Time
			total += count
		}
	})
	b.count("rejected", "Records rejected as unreadable", float64(total)).alarming()
	table := ReportTable{
		ID: "by_rejection", Title: "Rejected records", Empty: "No record was rejected in this period.",
		Note:    "Counted within a minute of their arrival. Their content is not kept.",
		Columns: []Column{{"Sent by", Text}, {"Records", Count}, {"First", Time}, {"Last", Time}},
	}
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		table.Rows = append(table.Rows, b.rowOf(*bySource[source], true))
	}
	b.addTable(table)
}

// deletions lists what retention may have taken from the period, since the other figures then fall short.
func (b *builder) deletions() {
	table := ReportTable{
		ID: "deletions", Title: "Deletions by retention", Empty: "Retention has deleted nothing that was stored in this period or later.",
		Note:    "Those that reach into the period or beyond it. Deleted events are missing from every count of calls.",
		Columns: []Column{{"Time", Time}, {"Stored before", Time}, {"Deleted", Count}, {"Kept for incidents", Count}},
	}
	eachAction(b, ledger.ActionExpire, b.Now, func(action *schemas.Action, expiry ledger.Expiry) {
		if expiry.Before.After(b.Period.From) && expiry.Deleted > 0 {
			table.Rows = append(table.Rows, []any{b.moment(action.Time), b.moment(expiry.Before), float64(expiry.Deleted), float64(expiry.Kept)})
		}
	})
	b.count("expiries", "Deletions that reach into the period", float64(len(table.Rows))).alarming()
	b.addTable(table)
}
