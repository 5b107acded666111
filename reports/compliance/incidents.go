package compliance

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"callwatch/schemas"
	"callwatch/store"
)

const (
	noIncidents = "No incident was opened in this period."
	// The controls read this table's first column for the rule and its second for the count.
	findingsTable = "by_rule"
)

var grave = store.Compare("severity", store.AtLeast, schemas.High.String())

func (b *builder) incidents() {
	b.section.introduce("Incidents and response",
		"Incidents count when they opened, with their present status and verdict. Time to detect runs from the arrival of a record "+
			"to its incident; the other times run from the incident's opening.")
	verdict := func(name string) store.Measure { return where(store.Is("verdict", name)) }
	closed := measure{"Closed", where(store.Is("status", schemas.StatusClosed))}
	all := b.totals(store.Incidents, store.Filter{}, closed.Measure, verdict(schemas.VerdictTruePositive), where(store.All(grave, store.Not(closed.Where))))
	b.count("opened", "Incidents opened", float64(all.Count))
	b.share("closed", "Incidents closed", all.Values[0], all.Count)
	b.count("confirmed", "Incidents confirmed as real", all.Values[1]).alarming()
	b.count("unresolved", "High or critical incidents still open", all.Values[2]).alarming()
	opened, overdue := b.readIncidents()
	b.count("overdue", "Incidents overdue", float64(len(overdue))).alarming()
	b.responseTimes()
	b.chart("over_time", "Incidents opened", b.slots(store.Incidents, store.Filter{}))
	b.tabulate(breakdown{
		id: "verdicts", title: "Verdicts", empty: noIncidents, from: store.Incidents, by: []key{{"Severity", "severity"}}, counted: "Opened",
		note: "Benign means that it happened as described and was allowed.",
		measures: []measure{
			closed, {"True positive", verdict(schemas.VerdictTruePositive)},
			{"False positive", verdict(schemas.VerdictFalsePositive)}, {"Benign", verdict(schemas.VerdictBenign)},
		},
	})
	b.listOverdue(overdue)
	b.listOpened(opened)
	b.findings()
	b.responses()
}

func (b *builder) responseTimes() {
	stages := []struct{ id, label string }{
		{"detect", "Time to detect"}, {"contain", "Time to contain"}, {"rotate", "Time to rotate"}, {"close", "Time to close"},
	}
	var measures []store.Measure
	for _, stage := range stages {
		field := stage.id + "_ms"
		reached := store.Compare(field, store.Greater, "0")
		measures = append(measures, where(reached), store.Measure{Of: "avg", Field: field, Where: reached}, store.Measure{Of: "max", Field: field})
	}
	values := b.totals(store.Incidents, store.Filter{}, measures...).Values
	table := ReportTable{
		ID: "times", Title: "Response times", Note: "Each over the incidents that reached that stage. To contain is to place the first quarantine.",
		Columns: []Column{{"Stage", Text}, {"Incidents", Count}, {"Mean", Millis}, {"Longest", Millis}},
	}
	for i, stage := range stages {
		figure := b.add(Figure{ID: stage.id, Label: "Mean " + strings.ToLower(stage.label), Unit: Millis})
		row := []any{stage.label, values[3*i], nil, nil}
		if values[3*i] > 0 {
			// The engines add in different orders, so their means agree only to the microsecond that is stored.
			mean := math.Round(values[3*i+1]*1000) / 1000
			figure.Value, row[2], row[3] = &mean, mean, values[3*i+2]
		}
		table.Rows = append(table.Rows, row)
	}
	b.addTable(table)
}

// cutOff is the end of the period, or now if that is earlier.
func (b *builder) cutOff() time.Time {
	if b.Now.Before(b.Period.To) {
		return b.Now
	}
	return b.Period.To
}

// readIncidents returns those opened in the period, and those of any age that were overdue at its end.
func (b *builder) readIncidents() (opened, overdue []schemas.Incident) {
	if !b.reads() {
		return nil, nil
	}
	touched := store.Compare("updated", store.AtLeast, b.Period.From.UTC().Format(time.RFC3339Nano))
	query := store.Query{Filter: store.Any(touched, store.Not(store.Is("status", schemas.StatusClosed))), To: b.Period.To, OldestFirst: true}
	end := b.cutOff()
	b.err = store.Each(b.ctx, b.Store.Incidents, query, func(incident *schemas.Incident) error {
		if !incident.Opened.Before(b.Period.From) {
			opened = append(opened, *incident)
		}
		wasOpen := incident.Status != schemas.StatusClosed || !incident.Closed.Before(end)
		if wasOpen && b.Due.deadline(incident).Before(end) {
			overdue = append(overdue, *incident)
		}
		return nil
	})
	for _, list := range [][]schemas.Incident{opened, overdue} {
		slices.SortStableFunc(list, func(a, b schemas.Incident) int { return cmp.Compare(b.Severity, a.Severity) })
	}
	return opened, overdue
}

func standing(incident *schemas.Incident) string {
	if incident.Status == schemas.StatusClosed && incident.Verdict != "" {
		return "closed, " + strings.ReplaceAll(incident.Verdict, "_", " ")
	}
	return incident.Status
}

// between is a cell that holds a length of time, if both its ends have come.
func between(start, end time.Time) any {
	if start.IsZero() || end.IsZero() {
		return nil
	}
	return float64(max(end.Sub(start).Microseconds(), 1)) / 1000
}

func (b *builder) listOverdue(incidents []schemas.Incident) {
	table := ReportTable{
		ID: "overdue_list", Title: "Overdue incidents", Empty: "No incident was overdue.",
		Note: "Not closed by " + showTime(b.cutOff()) + " and past the target to close (" + b.Due.describe() +
			"), whenever they opened. Steps are those that now wait for a person, such as a rotation.",
		Columns: []Column{
			{"Incident", List}, {"Severity", Text}, {"Opened", Time}, {"Overdue by", Millis}, {"Status now", Text}, {"Assignee", Text}, {"Steps", Count},
		},
	}
	for _, i := range incidents {
		table.Rows = append(table.Rows, []any{
			[]string{i.Title, i.ID}, i.Severity.String(), b.moment(i.Opened), between(b.Due.deadline(&i), b.cutOff()),
			standing(&i), i.Assignee, float64(i.Approvals + i.Chores),
		})
	}
	b.addTable(table)
}

func (b *builder) listOpened(incidents []schemas.Incident) {
	table := ReportTable{
		ID: "register", Title: "Register of incidents", Empty: noIncidents,
		Columns: []Column{
			{"Incident", List}, {"Severity", Text}, {"Opened", Time}, {"Blamed", Text}, {"Status", Text},
			{"Detect", Millis}, {"Contain", Millis}, {"Rotate", Millis},
		},
	}
	for _, i := range incidents {
		blamed := "server " + i.Server
		if i.Blame == schemas.BlameSession {
			blamed = cmp.Or(i.User, i.Session)
		}
		table.Rows = append(table.Rows, []any{
			[]string{i.Title, i.ID}, i.Severity.String(), b.moment(i.Opened), blamed, standing(&i),
			between(i.Received, i.Opened), between(i.Opened, i.Contained), between(i.Opened, i.Rotated),
		})
	}
	b.addTable(table)
}

func (b *builder) findings() {
	measures := []measure{{"High or critical", where(grave)}, users}
	live := store.Is("muted", "false")
	b.count("rules", "Rules now in force", float64(len(b.Rules)))
	b.count("findings", "Findings", float64(b.totals(store.Findings, live).Count))
	b.tabulate(breakdown{
		id: findingsTable, title: "Findings by rule", empty: "No rule raised a finding in this period.", note: "By the time of the call that raised them.",
		from: store.Findings, filter: live, by: []key{{"Rule", "rule"}}, counted: "Findings", measures: measures, dated: true,
	})
	b.tabulate(breakdown{
		id: "muted", title: "Findings that raised no alarm", empty: "No finding was suppressed or came from a rule on trial.",
		note: "Suppressed by an analyst or the configuration, or raised by a rule on trial.",
		from: store.Findings, filter: store.Not(live), by: []key{{"Rule", "rule"}}, counted: "Findings", measures: measures, dated: true,
	})
}

func (b *builder) responses() {
	b.count("quarantines", "Quarantines placed", float64(b.totals(store.Actions, store.Is("type", schemas.ActionQuarantine)).Count))
	b.tabulate(breakdown{
		id: "by_action", title: "What people and playbooks did", empty: "No action is on record for this period.",
		from: store.Actions, by: []key{{"Action", "type"}, {"By", "actor"}}, counted: "Times", dated: true,
	})
}
