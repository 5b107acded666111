package compliance

import (
	"callwatch/schemas"
	"callwatch/store"
)

// traffic holds the slots in which gateways sent anything. It is read once, for all the counts that need no grouping.
type traffic []store.Group

// tally is the place of a count among a slot's values.
type tally int

const (
	allCalls tally = iota
	refusedCalls
	callsWithSecrets
	callsWithPersonalData
	callsOutside
	toolLists
)

func (b *builder) readTraffic() traffic {
	callsWith := func(filter store.Filter) store.Measure { return where(store.All(calls, filter)) }
	return b.slots(store.Events, store.Not(store.Is("kind", schemas.KindNotice)), []store.Measure{
		allCalls:              where(calls),
		refusedCalls:          callsWith(denied),
		callsWithSecrets:      callsWith(has("secrets")),
		callsWithPersonalData: callsWith(has("personal")),
		callsOutside:          callsWith(has("outside")),
		toolLists:             where(store.Is("kind", schemas.KindToolList)),
	}...)
}

func (t traffic) total(of tally) (sum float64) {
	for _, slot := range t {
		sum += slot.Values[of]
	}
	return sum
}

// callSlots returns the slots as if only calls had been selected.
func (t traffic) callSlots() (slots []store.Group) {
	for _, slot := range t {
		slots = append(slots, store.Group{Start: slot.Start, Count: int64(slot.Values[allCalls])})
	}
	return slots
}
