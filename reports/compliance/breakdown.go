package compliance

import "callwatch/store"

// breakdown describes a table that counts rows in groups.
type breakdown struct {
	id, title, note, empty string
	// from defaults to the events.
	from   *store.Table
	filter store.Filter
	by     []key
	// counted names the column of each group's size.
	counted  string
	measures []measure
	// dated adds the times of each group's first and last row.
	dated bool
}

type key struct{ label, field string }

type measure struct {
	label string
	store.Measure
}

func unlabelled(measures []measure) (all []store.Measure) {
	for _, m := range measures {
		all = append(all, m.Measure)
	}
	return all
}

var (
	byServer = key{"Server", "server"}
	byTool   = key{"Tool", "tool"}
	byUser   = key{"User", "user"}

	users   = measure{"Users", distinct("user")}
	servers = measure{"Servers", distinct("server")}
	refused = measure{"Refused", where(denied)}
)

// tabulate adds a breakdown's table, and returns its groups.
func (b *builder) tabulate(d breakdown) []store.Group {
	query := store.Aggregate{Table: store.Events, Filter: d.filter, Measures: unlabelled(d.measures)}
	if d.from != nil {
		query.Table = d.from
	}
	table := ReportTable{ID: d.id, Title: d.title, Note: d.note, Empty: d.empty}
	for _, k := range d.by {
		query.By, table.Columns = append(query.By, k.field), append(table.Columns, Column{k.label, Text})
	}
	table.Columns = append(table.Columns, Column{d.counted, Count})
	for _, m := range d.measures {
		table.Columns = append(table.Columns, Column{m.label, Count})
	}
	if d.dated {
		table.Columns = append(table.Columns, Column{"First", Time}, Column{"Last", Time})
	}
	groups := b.aggregate(query)
	for _, group := range groups {
		table.Rows = append(table.Rows, b.rowOf(group, d.dated))
	}
	table.More = len(groups) == store.MaxLimit
	b.addTable(table)
	return groups
}

func (b *builder) rowOf(group store.Group, dated bool) (row []any) {
	for _, name := range group.Keys {
		row = append(row, name)
	}
	row = append(row, float64(group.Count))
	for _, value := range group.Values {
		row = append(row, value)
	}
	if dated {
		row = append(row, b.moment(group.First), b.moment(group.Last))
	}
	return row
}
