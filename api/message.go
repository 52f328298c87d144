package api

import "context"

// Items is a second object of a pipeline's source connection, whose rows belong to those of the first.
type Items struct {
	Object  string   `json:"object" yaml:"object" example:"table:order_items"`
	On      []string `json:"on,omitempty" yaml:"on,omitempty,flow" doc:"The header's key. Each is a column of both objects, or HEADER_COLUMN = ITEM_COLUMN. Default: the header's own key."`
	Options Options  `json:"options,omitempty" yaml:"options,omitempty"`
}

// MessageTypes is a table of message types, as it is typed or pasted.
type MessageTypes struct {
	Table string `json:"table" doc:"Rows of root, namespace, header fields and item fields, separated by tabs, bars, semicolons or commas."`
}

// MessageTemplates holds a template for each row of [MessageTypes].
type MessageTemplates struct {
	Templates []MessageTemplate `json:"templates"`
}

// MessageTemplate is the Simple Transformation of one type of message.
type MessageTemplate struct {
	Root      string `json:"root"`
	Namespace string `json:"namespace,omitempty"`
	Template  string `json:"template"`
}

// MessagePreviewRequest asks for the first messages of a pipeline. It need not be saved.
type MessagePreviewRequest struct {
	Spec PipelineSpec `json:"spec"`
}

// MessagePreview is a pipeline's first messages, or the fault in its template.
type MessagePreview struct {
	Columns  []string       `json:"columns,omitempty" doc:"What the template can name."`
	Messages []Message      `json:"messages,omitempty"`
	Fault    *TemplateFault `json:"fault,omitempty"`
	Notes    []string       `json:"notes,omitempty"`
}

// Message is a header with its items as XML.
type Message struct {
	Key   string `json:"key"`
	Items int    `json:"items"`
	XML   string `json:"xml"`
}

// TemplateFault is an error with its place in a template. Both numbers count from 1.
type TemplateFault struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// GenerateTemplates returns a template for each message type.
func (c *Client) GenerateTemplates(ctx context.Context, types MessageTypes) (MessageTemplates, error) {
	return post[MessageTemplates](ctx, c, "/messages/templates", types)
}

// PreviewMessages renders the first messages of a pipeline, and sends nothing.
func (c *Client) PreviewMessages(ctx context.Context, request MessagePreviewRequest) (MessagePreview, error) {
	return post[MessagePreview](ctx, c, "/messages/preview", request)
}
