package localkms

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An attempt is one action on one resource, as IAM judges it.
type attempt struct {
	action, resource string
	// principals are all the names of whoever asks; only a trust policy or a bucket policy looks at them.
	principals []string
	// context holds the values of condition keys.
	context map[string][]string
}

// A policy is the part of IAM's policy language that the manual uses.
type policy struct {
	Version   string
	Statement oneOrMany[statement]
}

type statement struct {
	Sid, Effect      string
	Principal        principals
	Action, Resource oneOrMany[string]
	// Condition holds the wanted values by operator, then by key.
	Condition map[string]map[string]oneOrMany[string]
}

// principals are names by their kind, such as AWS or Service.
type principals map[string]oneOrMany[string]

const everyone = "*"

func (p *principals) UnmarshalJSON(data []byte) error {
	if string(data) == `"*"` {
		*p = principals{"AWS": {everyone}}
		return nil
	}
	return json.Unmarshal(data, (*map[string]oneOrMany[string])(p))
}

func equal(wanted, value string) bool { return wanted == value }

// like is IAM's wildcard match, in which * also crosses slashes and colons.
func like(pattern, value string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("^" + expression + "$").MatchString(value)
}

var operators = map[string]func(wanted, value string) bool{"StringEquals": equal, "StringLike": like, "Bool": equal}

const (
	anyValue = "ForAnyValue:"
	ifExists = "IfExists"
	isNull   = "Null"
	keyUsage = "kms:KeyUsage"
)

// mustParsePolicy panics on what it would not enforce, so that no test passes on an ignored rule.
func mustParsePolicy(document string) *policy {
	if document == "" {
		return nil
	}
	var p policy
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p); err != nil {
		panic(fmt.Errorf("reading an IAM policy: %w", err))
	}
	for _, s := range p.Statement {
		for operator, keys := range s.Condition {
			name, forSets := strings.CutPrefix(strings.TrimSuffix(operator, ifExists), anyValue)
			if operators[name] == nil && operator != isNull {
				panic("the local IAM has no operator " + operator)
			}
			if keys[resourceAliases] != nil && !forSets {
				panic(resourceAliases + " has many values, and needs " + anyValue)
			}
		}
	}
	return &p
}

func (p *policy) allows(a attempt) bool {
	has := func(effect string) bool {
		return slices.ContainsFunc(p.Statement, func(s statement) bool { return s.Effect == effect && s.covers(a) })
	}
	return has("Allow") && !has("Deny")
}

// principals are the names by which a resource's policy can mean the caller.
func (id Identity) principals() []string {
	return []string{everyone, id.arn, "arn:aws:iam::" + id.Account + ":root"}
}

// allowsOnResource says whether a resource's own policy permits a caller's attempt.
func (p *policy) allowsOnResource(a attempt, caller Identity) bool {
	a.principals = caller.principals()
	return p.allows(a)
}

// deniesOnResource says whether a resource's own policy forbids a caller's attempt.
func (p *policy) deniesOnResource(a attempt, caller Identity) bool {
	a.principals = caller.principals()
	return slices.ContainsFunc(p.Statement, func(s statement) bool { return s.Effect == "Deny" && s.covers(a) })
}

func (s statement) covers(a attempt) bool {
	for operator, keys := range s.Condition {
		operator, isOptional := strings.CutSuffix(operator, ifExists)
		for key, wanted := range keys {
			if isOptional && a.context[key] == nil {
				continue
			}
			values, fits := a.context[key], operators[strings.TrimPrefix(operator, anyValue)]
			if operator == isNull {
				values, fits = []string{fmt.Sprint(values == nil)}, equal
			}
			if !anyPair(wanted, values, fits) {
				return false
			}
		}
	}
	for _, trusted := range s.Principal {
		if anyPair(trusted, a.principals, equal) {
			return grants(s.Action, a.action) && (s.Resource == nil || grants(s.Resource, a.resource))
		}
	}
	return s.Principal == nil && grants(s.Action, a.action) && grants(s.Resource, a.resource)
}

func anyPair(wanted, values []string, fits func(wanted, value string) bool) bool {
	return slices.ContainsFunc(wanted, func(w string) bool {
		return slices.ContainsFunc(values, func(value string) bool { return fits(w, value) })
	})
}

func grants(patterns []string, value string) bool { return anyPair(patterns, []string{value}, like) }
