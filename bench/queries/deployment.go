package main

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"callwatch/bench/figure"
	"callwatch/internal/testenv/binary"
	"callwatch/internal/testenv/clickhouse"
	"callwatch/internal/testenv/kafka"
	"callwatch/schemas"
)

// deployment is one server with what it needs, all kept in a folder.
type deployment struct {
	*binary.Server
	// engine names the store in figures.
	engine      string
	storedBytes func() (int64, error)
	stops       []func() error
}

// deploy returns a deployment that must be stopped even after an error.
func deploy(dir string) (d *deployment, err error) {
	d = new(deployment)
	if dir, err = filepath.Abs(dir); err != nil {
		return d, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return d, err
	}
	options := d.embed(dir)
	if *onClickHouse {
		if options, err = d.cluster(dir); err != nil {
			return d, err
		}
	}
	if *configFile != "" {
		config, err := os.ReadFile(*configFile)
		if err != nil {
			return d, err
		}
		options.Config = string(config)
	}
	if d.Server, err = binary.NewServer(dir, options); err != nil {
		return d, err
	}
	d.stops = append(d.stops, func() error { return d.Stop() })
	return d, d.Await(d.Ready)
}

func (d *deployment) embed(dir string) binary.Options {
	data := filepath.Join(dir, "embedded")
	d.engine, d.storedBytes = "DuckDB", func() (int64, error) {
		if err := d.Stop(); err != nil {
			return 0, err
		}
		size := figure.FolderBytes(data)
		if err := d.Start(); err != nil {
			return 0, err
		}
		return size, d.Await(d.Ready)
	}
	return binary.Options{Args: []string{"--data", data}}
}

func (d *deployment) cluster(dir string) (binary.Options, error) {
	store, err := clickhouse.New(dir, "")
	if err != nil {
		return binary.Options{}, err
	}
	d.stops = append(d.stops, func() error { store.Kill(); return nil })
	broker, err := kafka.New(dir, kafka.Options{FullSpeed: true})
	if err != nil {
		return binary.Options{}, err
	}
	d.stops = append(d.stops, func() error { _ = broker.Stop(); return nil }) // Java answers a signal with a status of its own.
	d.engine, d.storedBytes = "ClickHouse", func() (int64, error) { return activeBytes(store) }
	return binary.Options{
		Args: []string{"--kafka", broker.Address, "--clickhouse", "http://" + store.Address + "/callwatch"},
		Env:  []string{"CALLWATCH_KEY=" + strings.Repeat("5a", len(schemas.Key{}))},
	}, nil
}

// activeBytes leaves out the parts that a merge has replaced, which ClickHouse removes a minute later.
func activeBytes(store *clickhouse.Server) (int64, error) {
	const query = "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'callwatch'"
	answer, err := store.Query(query, "TabSeparated")
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(string(answer)), 10, 64)
}

func (d *deployment) stop() (err error) {
	for _, stop := range slices.Backward(d.stops) {
		err = errors.Join(err, stop())
	}
	return err
}

func (d *deployment) get(path string) (gjson.Result, error) {
	answer, err := d.Do(http.MethodGet, path, nil)
	return gjson.ParseBytes(answer), err
}
