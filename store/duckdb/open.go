// Package duckdb is the embedded store: the trail in DuckDB, and beside it in one folder the three logs and the
// detectors' checkpoints.
package duckdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"callwatch/internal/wait"
	"callwatch/schemas"
	"callwatch/store"
)

// What the folder holds.
const (
	trailFile      = "trail.duckdb"
	keyFile        = "key"
	lockFile       = "lock"
	logsDir        = "logs"
	checkpointsDir = "checkpoints"
	// backupDir holds a copy of the trail while a backup is made.
	backupDir = "backup.partial"
)

// ErrInUse reports a folder that another process has open.
var ErrInUse = errors.New("another callwatch is using this folder")

// Embedded is a store with its logs.
type Embedded struct {
	*store.Store
	// EventsLog is the only partition of the events log.
	EventsLog, FleetLog, ControlLog *Log

	dir       string
	backingUp sync.Mutex
	closes    []func() error
}

// Open opens the store in a folder, which it creates if need be and makes private to the user.
func Open(ctx context.Context, dir string) (*Embedded, error) {
	e := &Embedded{dir: dir}
	if err := e.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, err), e.Close())
	}
	return e, nil
}

// OpenExisting is Open for a reader, to whom a mistyped folder must not look like an empty store.
func OpenExisting(ctx context.Context, dir string) (*Embedded, error) {
	if _, err := os.Stat(filepath.Join(dir, trailFile)); err != nil {
		return nil, fmt.Errorf("there is no store in %s: %w", dir, err)
	}
	return Open(ctx, dir)
}

func (e *Embedded) open(ctx context.Context) error {
	if err := e.lock(); err != nil {
		return err
	}
	// A new trail comes after its logs. One that exists comes first: it knows the folder's format, and the logs of a
	// later release must not be cut off as if they were torn.
	steps := []func() error{e.removeLeftovers, e.openLogs, func() error { return e.openTrail(ctx) }}
	if _, err := os.Stat(filepath.Join(e.dir, trailFile)); err == nil {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (e *Embedded) openTrail(ctx context.Context) error {
	engine, err := openEngine(e.dir)
	if err != nil {
		return err
	}
	if e.Store, err = store.New(ctx, engine, dialect, schema); err != nil {
		return err
	}
	e.closes = append(e.closes, e.Store.Close)
	return nil
}

// removeLeftovers removes what was still being written when the last process was killed.
func (e *Embedded) removeLeftovers() error {
	names, err := fs.Glob(os.DirFS(e.dir), checkpointsDir+"/*"+checkpointSuffix+"?*")
	for _, name := range append(names, backupDir) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(e.dir, name)))
	}
	return err
}

// openLogs comes before the trail is created, so a trail without logs has lost them.
func (e *Embedded) openLogs() (err error) {
	_, noTrail := os.Stat(filepath.Join(e.dir, trailFile))
	for name, log := range map[string]**Log{"events": &e.EventsLog, "fleet": &e.FleetLog, "control": &e.ControlLog} {
		dir := filepath.Join(e.dir, logsDir, name)
		// A log that started again at offset 0 would have its new events taken for a replay, and skipped.
		if files, _ := os.ReadDir(dir); len(files) == 0 && noTrail == nil {
			return fmt.Errorf("the log in %s is missing: restore the folder from a backup", dir)
		}
		if *log, err = openLog(dir, name == "control"); err != nil {
			return err
		}
		e.closes = append(e.closes, (*log).close)
	}
	return nil
}

func (e *Embedded) lock() error {
	if err := os.MkdirAll(filepath.Join(e.dir, checkpointsDir), 0o700); err != nil {
		return err
	}
	// DuckDB creates its own files with the process's umask, so the folder is what keeps them private.
	if err := os.Chmod(e.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(e.dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w: stop it, or choose another folder", ErrInUse)
	}
	e.closes = append(e.closes, lock.Close)
	return nil
}

// Watch runs until ctx ends, or until DuckDB gives up, as it does if the disk is full during a checkpoint. Only a
// new process can then open the trail, and the logs hold all that it lacks.
func (e *Embedded) Watch(ctx context.Context) error {
	for wait.For(ctx, time.Second) {
		if err := e.Ping(ctx); isFatal(err) {
			return fmt.Errorf("the store in %s has failed; nothing is lost, so remove the cause and start again: %w", e.dir, err)
		}
	}
	return nil
}

// KeyFile is where the deployment's key is kept, unless the environment supplies it.
func (e *Embedded) KeyFile() string { return filepath.Join(e.dir, keyFile) }

// SaveKey writes the key file durably.
func (e *Embedded) SaveKey(key schemas.Key) error {
	return writeFile(e.KeyFile(), strings.NewReader(fmt.Sprintf("%x\n", key[:])))
}

// Close releases the folder.
func (e *Embedded) Close() error {
	var err error
	for i := len(e.closes) - 1; i >= 0; i-- {
		err = errors.Join(err, e.closes[i]())
	}
	e.closes = nil
	return err
}

var dialect = store.Dialect{
	Bind:         func(n int, value any) (string, any) { return "$" + strconv.Itoa(n), value },
	FinalWhere:   " WHERE ",
	Micros:       "epoch_us(%s)",
	FromMicros:   "make_timestamp(CAST(%s AS BIGINT))",
	Contains:     "contains(%s, %s)",
	ContainsFold: "regexp_matches(%s, %s, 'il')",
	Hint:         "(%s)",
	AfterHint:    "concat(%s)", // A plain comparison would go first.
	Skip:         `CASE WHEN "position" <= %d THEN %s WHEN "position" <= %d THEN false ELSE %s END`,
	MostSkips:    400,
	Distinct:     "%s",
	Split:        "unnest(list_distinct(string_split(%s, '\n')))",
	JoinAll:      "string_agg(DISTINCT %s, '\n')",
	Delete:       "DELETE FROM %s WHERE %s",
	Pace:         50 * time.Millisecond,
	EntryPace:    50 * time.Millisecond,
	SmallInsert:  2000,
}

var schema = store.Schema{
	Name: "VARCHAR", Text: "VARCHAR", Bulk: "VARCHAR USING COMPRESSION zstd",
	Bytes: "BLOB USING COMPRESSION zstd", Noise: "BLOB USING COMPRESSION uncompressed",
	Int: "BIGINT", Counter: "BIGINT", Float: "DOUBLE", Bool: "BOOLEAN", Time: "TIMESTAMP",
}
