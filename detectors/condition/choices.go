package condition

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"callwatch/internal/spelling"
)

// Choices gives, for each name that has only a few values, all of them. For a list, they are those of its items.
type Choices map[string]Choice

// Choice holds the values, and what one of them is called.
type Choice struct {
	Noun   string
	Values []string
}

// Check returns a *file.Error if the expression compares a name with text that it can never hold.
func (c Choices) Check(tree ast.Node) (err error) {
	ast.Find(tree, func(node ast.Node) bool {
		comparison, ok := node.(*ast.BinaryNode)
		if ok && err == nil && slices.Contains([]string{"==", "!=", "in"}, comparison.Operator) {
			if err = c.compare(comparison.Left, comparison.Right); err == nil {
				err = c.compare(comparison.Right, comparison.Left)
			}
		}
		return err != nil
	})
	return err
}

func (c Choices) compare(name, other ast.Node) error {
	choice, limited := c[name.String()]
	if !limited {
		return nil
	}
	values := []ast.Node{other}
	if list, ok := other.(*ast.ArrayNode); ok {
		values = list.Nodes
	}
	for _, value := range values {
		if text, quoted := value.(*ast.StringNode); quoted {
			if err := spelling.Check(choice.Noun, text.Value, choice.Values); err != nil {
				return &file.Error{Location: text.Location(), Message: err.Error()}
			}
		}
	}
	return nil
}
