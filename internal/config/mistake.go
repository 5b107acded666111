package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// mistake is an error at a place in the file. The library's own message quotes the lines around, which may hold a secret.
type mistake struct {
	at      *token.Position
	message string
}

func (m *mistake) Error() string { return fmt.Sprintf("%d:%d: %s", m.at.Line, m.at.Column, m.message) }

// syntaxMistake words an error that has a position of its own, and leaves any other as it is.
func syntaxMistake(err error) error {
	if placed, ok := errors.AsType[yaml.Error](err); ok {
		return &mistake{placed.GetToken().Position, strings.ReplaceAll(placed.GetMessage(), "character '\t'", "a tab")}
	}
	return err
}

// valueMistake names the setting that a document failed to decode for.
func valueMistake(decoder *yaml.Decoder, document ast.Node, err error) error {
	if _, unknown := errors.AsType[*yaml.UnknownFieldError](err); unknown {
		return syntaxMistake(err)
	}
	message := describe(err)
	value := culprit(document, func() bool {
		again := decoder.DecodeFromNode(document, new(Config))
		return again != nil && describe(again) == message
	})
	if key := strings.TrimLeft(value.GetPath(), "$."); key != "" {
		message = key + ": " + message
	}
	return &mistake{value.GetToken().Position, message}
}

// culprit returns the innermost value with which the document still fails when its neighbours are left out. The
// library gives no position for a value that its own type refuses.
func culprit(node ast.Node, fails func() bool) ast.Node {
	switch node := node.(type) {
	case *ast.MappingNode:
		if keepCulprit(&node.Values, fails) {
			return culprit(node.Values[0].Value, fails)
		}
	case *ast.SequenceNode:
		if keepCulprit(&node.Values, fails) {
			return culprit(node.Values[0], fails)
		}
	}
	return node
}

// keepCulprit cuts the items down to one that is enough to fail, unless the failure is not that of an item.
func keepCulprit[T any](items *[]T, fails func() bool) bool {
	all := *items
	if *items = nil; fails() {
		return false
	}
	for i := range all {
		if *items = all[i : i+1]; fails() {
			return true
		}
	}
	return false
}

// describe says what was expected without the names of Go's types.
func describe(err error) string {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return "expected " + spelledOut(mismatch.DstType)
	}
	if shape, ok := errors.AsType[*yaml.UnexpectedNodeTypeError](err); ok {
		if shape.Expected == ast.SequenceType {
			return "expected a list, such as [a, b]"
		}
		return "expected keys with values"
	}
	if placed, ok := errors.AsType[yaml.Error](err); ok {
		return placed.GetMessage()
	}
	if err.Error() == "does not implemented Unmarshaler" { // The library's words for a list or keys in place of text.
		return "expected a single value"
	}
	return err.Error()
}

func spelledOut(wanted reflect.Type) string {
	switch {
	case wanted == reflect.TypeFor[time.Duration]():
		return "a duration such as 30s"
	case wanted == reflect.TypeFor[time.Time]():
		return "a date such as 2027-06-30"
	case wanted.Kind() == reflect.Bool:
		return "true or false"
	case wanted.Kind() == reflect.Int:
		return "a whole number"
	}
	return "a single value"
}
