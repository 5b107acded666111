package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callwatch/internal/wait"
	"callwatch/schemas"
)

// ResumeEntries is for a new owner of the control log, since others may have stored entries while it was not.
func (s *Store) ResumeEntries() {
	s.forget(Stream{Table: Findings.Name})
	s.forget(Stream{Table: Actions.Name})
}

// AppendEntries stores findings and actions of the control log, which come in the order of their positions.
// Like a draft it skips a replay. It is for one goroutine at a time: the owner of the control log.
func (s *Store) AppendEntries(ctx context.Context, entries []schemas.Entry) (err error) {
	if !wait.For(ctx, time.Until(s.entriesDue)) {
		return ctx.Err()
	}
	s.entriesDue = time.Now().Add(s.dialect.EntryPace)
	var finding findingRow
	var action actionRow
	findings, actions := newDraft(Findings, &finding), newDraft(Actions, &action)
	for _, e := range entries {
		switch {
		case e.Finding != nil:
			finding.set(e.Finding, e.At, e.Position)
			if finding.json, err = asJSON(e.Finding); err != nil {
				return fmt.Errorf("encode the entry at position %d: %w", e.Position, err)
			}
			findings.add()
		case e.Action != nil:
			action = actionRow{newKey(e.Action.Time, 0, e.Position), *e.Action}
			actions.add()
		}
	}
	// People are waiting for these, so they do not queue behind events.
	return s.write(ctx, s.commit, findings, actions)
}

// pending is what one writer hands to the next commit.
type pending struct {
	block    *Block
	segments []Segment
	zones    []*Block
}

// write commits drafts without the rows at or before their streams' last stored positions, which are a replay. It
// returns only when the engine is done with the drafts' memory.
func (s *Store) write(ctx context.Context, commit func(context.Context, ...pending) error, drafts ...*draft) error {
	var writes []pending
	for _, d := range drafts {
		if d.block.Len == 0 {
			continue
		}
		stream := Stream{d.block.Table, d.key.partition}
		stored, err := s.lastStored(ctx, stream)
		if err != nil {
			return err
		}
		if d.dropThrough(stored); d.block.Len == 0 {
			continue
		}
		p := pending{block: d.block, segments: d.segments(stream)}
		if d.zone != nil {
			p.zones = s.extendZone(stream, d)
		}
		writes = append(writes, p)
	}
	if len(writes) == 0 {
		return nil
	}
	err := commit(context.WithoutCancel(ctx), writes...)
	for _, p := range writes {
		if last := p.segments[len(p.segments)-1]; err == nil {
			s.remember(last.Stream, last.Last)
		} else {
			s.forget(last.Stream)
		}
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", writes[0].block.Table, err)
	}
	return nil
}

// commitTimeout bounds a write, which its callers cannot cancel because others share it.
const commitTimeout = 30 * time.Second

// commit inserts rows before their segments, so that a stored segment means that its rows are stored.
func (s *Store) commit(ctx context.Context, group ...pending) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var segment segmentRow
	segments := newBlock("segments", segment.columns())
	var blocks, zones []*Block
	for _, p := range group {
		blocks, zones = append(blocks, p.block), append(zones, p.zones...)
		for _, segment.Segment = range p.segments {
			segment.root = segment.Root.String()
			segment.mac = s.authenticate(&segment)
			segments.add()
		}
	}
	return s.engine.Insert(ctx, slices.Concat(blocks, zones, []*Block{segments})...)
}

// pause says how long the next commit should wait for company.
func (s *Store) pause(group []pending) time.Duration {
	rows := 0
	for _, p := range group {
		rows += p.block.Len
	}
	if rows >= s.dialect.SmallInsert {
		return s.dialect.EntryPace / 20 // The writers that were just answered need a moment to come back together.
	}
	return s.dialect.Pace
}

// lastStored returns the position of a stream's last row, or -1.
func (s *Store) lastStored(ctx context.Context, stream Stream) (int64, error) {
	s.mu.Lock()
	last, known := s.stored[stream]
	s.mu.Unlock()
	if known {
		return last, nil
	}
	last = -1
	q := s.statement()
	// A forged segment must not make the store skip what is still to come.
	err := s.eachStaged(ctx, q, q.inStream(stream)+` ORDER BY "last" DESC LIMIT 100`, func(segment Segment, authentic bool) {
		if authentic {
			last = max(last, segment.Last)
		}
	})
	if err != nil {
		return 0, err
	}
	s.remember(stream, last)
	return last, nil
}

func (s *Store) remember(stream Stream, last int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored[stream] = last
}

func (s *Store) forget(stream Stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.stored, stream)
	if open := s.zones[stream]; open != nil {
		open.interrupted = true
	}
}
