package api

// Failure says what went wrong, whose fault it is and what to do next.
type Failure struct {
	Detail  string      `json:"detail"`
	Origin  string      `json:"origin,omitempty" enum:"source,network,destination,settings,data,spile" doc:"Whose fault it is."`
	Advice  string      `json:"advice,omitempty" doc:"What to do next."`
	Choices []Choice    `json:"choices,omitempty" doc:"Changes of settings, each of which resolves the failure."`
	RunWith *RunOptions `json:"run_with,omitempty" doc:"A run with these options would go on."`
	Answers []Answer    `json:"answers,omitempty" doc:"What a person can say about a delivery that cannot go on by itself."`
}

// Choice is a change to a pipeline's settings that resolves a failure.
type Choice struct {
	Label     string  `json:"label"`
	Amounts   string  `json:"amounts,omitempty" enum:"business,stored" doc:"The value for amounts."`
	BadValues string  `json:"bad_values,omitempty" enum:"fail,reject" doc:"The value for bad_values."`
	Options   Options `json:"options,omitempty" doc:"Values to add to the source's options."`
}

// Problem is the error of every action, in the form of RFC 9457.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Failure
	Field    string      `json:"field,omitempty" example:"from.object" doc:"The input at fault, where it is a single one."`
	Result   *CallResult `json:"result,omitempty" doc:"Of a call that was sent and failed."`
	Conflict *Conflict   `json:"conflict,omitempty" doc:"Of a change that was based on an earlier revision."`
}

func (p *Problem) Error() string { return p.Detail }

// Answer settles a question about a delivery, such as whether a batch arrived.
type Answer struct {
	Label  string `json:"label"`
	Answer string `json:"answer" doc:"The run option answer. It holds for this failure only."`
}
