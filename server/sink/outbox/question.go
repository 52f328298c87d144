package outbox

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/spile-hq/spile/api"
)

// verdict is the first half of an answer. The second names the question, so that no answer is used twice.
type verdict string

const (
	arrived verdict = "arrived"
	again   verdict = "again"
	skip    verdict = "skip"
	discard verdict = "discard"
)

type option struct {
	verdict verdict
	label   string
}

var giveUp = option{discard, "Give this load up and read the source again"}

// answer returns what this run was told about the open question, or "".
func (d *destination) answer() verdict {
	said, question, _ := strings.Cut(d.RunOptions.Answer, "-")
	if question == "" || question != d.entry.Question {
		return ""
	}
	return verdict(said)
}

// ask pauses the pipeline until a person picks an option.
func (d *destination) ask(ctx context.Context, cause error, advice string, options ...option) error {
	d.entry.Question = strings.ToLower(rand.Text()[:8])
	if err := d.record(ctx); err != nil {
		return err
	}
	failure := explain(cause)
	failure.Pause, failure.Passing, failure.Choices = true, false, nil
	failure.Advice = strings.TrimSpace(failure.Advice + " " + advice)
	for _, option := range options {
		failure.Answers = append(failure.Answers, api.Answer{Label: option.label, Answer: string(option.verdict) + "-" + d.entry.Question})
	}
	return failure
}
