package playbooks

import (
	"errors"
	"fmt"
	"slices"

	"callwatch/detectors/condition"
	"callwatch/internal/spelling"
)

// CheckRule returns an error unless findings can have that rule: one of the detectors' rules, or one that playbooks raise.
func CheckRule(id string, rules []string) error {
	return spelling.Check("rule", id, withOwnRules(rules))
}

func withOwnRules(rules []string) []string {
	return slices.Concat(rules, []string{AdvisoryRule, RetiredRule})
}

// CheckRules reports each playbook and suppression that names an unknown rule, and so would never apply.
func (c *Config) CheckRules(rules []string) error {
	var problems []error
	ids := condition.Choice{Noun: "rule", Values: withOwnRules(rules)}
	for _, playbook := range c.InForce() {
		if err := playbook.checkChoices(condition.Choices{"rule": ids, "incident.rules": ids}); err != nil {
			problems = append(problems, fmt.Errorf("playbook %s: when: %w", playbook.Name, err))
		}
	}
	for i := range c.Suppressions {
		if err := CheckRule(c.Suppressions[i].Rule, rules); err != nil {
			problems = append(problems, fmt.Errorf("suppression %d: %w", i+1, err))
		}
	}
	return errors.Join(problems...)
}
