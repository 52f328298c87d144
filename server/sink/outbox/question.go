package outbox

import (
	"context"
	"crypto/rand"
	"fmt"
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
	var spelled []string
	for _, option := range options {
		answer := api.Answer{Label: option.label, Answer: string(option.verdict) + "-" + d.entry.Question}
		failure.Answers = append(failure.Answers, answer)
		spelled = append(spelled, fmt.Sprintf("%s (%s)", answer.Answer, strings.ToLower(answer.Label)))
	}
	failure.Advice = strings.TrimSpace(fmt.Sprintf("%s %s To answer, run the pipeline with: %s.", failure.Advice, advice, strings.Join(spelled, ", or ")))
	return failure
}
