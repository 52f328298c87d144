package connector

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
)

// OptionType says how an option's text is checked and which form control shows it.
type OptionType string

// The types of option.
const (
	TextOption     OptionType = "text"
	LongTextOption OptionType = "long-text"
	IntOption      OptionType = "int"
	BoolOption     OptionType = "bool"
	DurationOption OptionType = "duration"
	ChoiceOption   OptionType = "choice"
)

// Option declares one setting. Validation, the API, the form and the reference page follow from it.
type Option struct {
	Name    string
	Label   string
	Help    string
	Type    OptionType
	Default string
	Choices []string
	// Min and Max bound an IntOption.
	Min, Max int64
	Required bool
	// Secret options of a connection are stored encrypted and never shown again.
	Secret bool
	// Address options say where a connection's secrets go, so a change needs the secrets again.
	Address bool
	// Contained options reach nothing beyond their connection, so an admin of it alone may change them.
	Contained bool
	// Defining options of a source change the values it gives, so a delta needs a new first load after an edit.
	Defining bool
	// Naming options of a source choose which of its content names the fields, so they can show a row as names.
	Naming bool
	// Advanced options are folded away in forms.
	Advanced bool
}

// Options holds settings by name.
type Options api.Options

// Resolve checks given values against the declarations and fills in the defaults.
func Resolve(declared []Option, given map[string]string) (Options, error) {
	resolved := make(Options, len(declared))
	for _, option := range declared {
		value := given[option.Name]
		if strings.TrimSpace(value) == "" {
			value = option.Default
		}
		value, err := option.normalize(value)
		if err != nil {
			return nil, err
		}
		resolved[option.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := resolved[name]; !ok {
			known := strings.Join(slices.Sorted(maps.Keys(resolved)), ", ")
			return nil, Invalid("there is no option %q here (known: %s)", name, known)
		}
	}
	return resolved, nil
}

func (o Option) normalize(value string) (string, error) {
	if value == "" {
		if o.Required {
			return "", Invalid("option %s is required", o.Name)
		}
		return "", nil
	}
	trimmed := strings.TrimSpace(value)
	switch o.Type {
	case IntOption:
		if n, err := strconv.ParseInt(trimmed, 10, 64); err != nil || n < o.Min || n > o.Max {
			return "", Invalid("option %s must be a whole number from %d to %d, not %q", o.Name, o.Min, o.Max, value)
		}
	case BoolOption:
		on, err := strconv.ParseBool(trimmed)
		if err != nil {
			return "", Invalid("option %s must be true or false, not %q", o.Name, value)
		}
		return strconv.FormatBool(on), nil
	case DurationOption:
		if d, err := time.ParseDuration(trimmed); err != nil || d < 0 {
			return "", Invalid("option %s must be a duration such as 90s or 10m, not %q", o.Name, value)
		}
	case ChoiceOption:
		i := slices.IndexFunc(o.Choices, func(choice string) bool { return strings.EqualFold(choice, trimmed) })
		if i < 0 {
			return "", Invalid("option %s must be one of %s, not %q", o.Name, strings.Join(o.Choices, ", "), value)
		}
		return o.Choices[i], nil
	case TextOption, LongTextOption:
		return value, nil
	}
	return trimmed, nil
}

// Int returns a resolved IntOption.
func (o Options) Int(name string) int {
	n, _ := strconv.Atoi(o[name])
	return n
}

// Bool returns a resolved BoolOption.
func (o Options) Bool(name string) bool { return o[name] == "true" }

// Duration returns a resolved DurationOption.
func (o Options) Duration(name string) time.Duration {
	d, _ := time.ParseDuration(o[name])
	return d
}
