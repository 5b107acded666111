// Command profile runs callwatch in this process on generated traffic, and writes the CPU profile by which the compiler
// decides what to inline.
//
//	go run ./bench/profile cmd/callwatch/default.pgo
package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"callwatch/internal/cli"
	"callwatch/internal/testenv/binary"
	"callwatch/internal/testenv/process"
	"callwatch/internal/testenv/traffic"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: profile FILE")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	dir, err := os.MkdirTemp("", "callwatch-profile-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	text, err := traffic.GoSource()
	if err != nil {
		return err
	}
	// A gateway's records come with a digest, and an agent's with the result.
	gateway := batches(traffic.Options{}, 1500)
	agent := batches(traffic.Options{Text: text, Sessions: 1}, 200)
	config, transcript := filepath.Join(dir, "callwatch.yaml"), filepath.Join(dir, "records.jsonl")
	if err := errors.Join(os.WriteFile(config, []byte(traffic.Config), 0o600), os.WriteFile(transcript, slices.Concat(agent...), 0o600)); err != nil {
		return err
	}

	profile, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(profile); err != nil {
		return err
	}
	err = errors.Join(scan(config, transcript), serve(config, filepath.Join(dir, "data"), gateway))
	pprof.StopCPUProfile()
	return errors.Join(err, profile.Close())
}

func batches(options traffic.Options, count int) [][]byte {
	source, all := traffic.New(options), make([][]byte, count)
	for i := range all {
		all[i] = traffic.Lines(source.Take(1000)...)
	}
	return all
}

func callwatch(args ...string) (status int) {
	os.Args = append([]string{"callwatch"}, args...)
	return cli.Main()
}

func scan(config, path string) error {
	if status := callwatch("scan", "--config", config, path); status > 1 {
		return fmt.Errorf("scan ended with status %d", status)
	}
	return nil
}

func serve(config, data string, batches [][]byte) error {
	address, err := process.FreeAddress()
	if err := errors.Join(err, os.Setenv("CALLWATCH_ADMIN_TOKEN", binary.Token)); err != nil {
		return err
	}
	fed := make(chan error, 1)
	go func() {
		fed <- feed(&binary.Server{URL: "http://" + address}, batches)
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Signal(os.Interrupt) // Neither can fail on a system with the embedded store.
	}()
	if status := callwatch("serve", "--config", config, "--data", data, "--listen", address); status != 0 {
		return fmt.Errorf("serve ended with status %d", status)
	}
	return <-fed
}

func feed(server *binary.Server, batches [][]byte) error {
	for server.Ready() != nil {
		time.Sleep(50 * time.Millisecond)
	}
	for _, batch := range batches {
		if _, err := server.Do(http.MethodPost, "/v1/records", batch); err != nil {
			return err
		}
	}
	return nil
}
