package file

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // time_zone must work on a machine that has no zone files
	"unicode"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format"
)

func options() []connector.Option {
	return []connector.Option{
		{Name: "format", Label: "Format", Type: connector.ChoiceOption, Choices: formatNames(), Help: "Default: by the name's ending."},
		{
			Name: "partition_by", Label: "Partition by", Type: connector.TextOption, Advanced: true,
			Help: "Columns whose values become folders, separated by commas. A date can be cut short: BUDAT:year, BUDAT:month or BUDAT:day.",
		},
		{
			Name: "max_file_mb", Label: "File size in MB", Type: connector.IntOption, Min: 1, Max: 1 << 20, Advanced: true,
			Help: "Start a new file at about this size. Default: no limit.",
		},
		{
			Name: "time_zone", Label: "Time zone", Type: connector.TextOption, Default: "UTC", Advanced: true,
			Help: "For {date}, {time} and the like in the name, such as Europe/Berlin.",
		},
	}
}

// target is where and how a pipeline writes.
type target struct {
	// home is the deepest folder that is the same in every run, and pattern the rest of the name.
	home, pattern string
	write         connector.WriteMode
	format        format.Format
	partitionBy   []partitionSpec
	maxFileSize   int64
	zone          *time.Location
}

const maxNameBytes = 180 // leaves room within 255 for the names made from it

func parseTarget(given connector.Target) (target, error) {
	t := target{write: given.Write, maxFileSize: int64(given.Options.Int("max_file_mb")) << 20}
	name, err := parseName(given.Object.Name)
	if err != nil {
		return t, err
	}
	fixed, _, _ := strings.Cut(name, "{")
	cut := strings.LastIndexByte(fixed, '/') + 1
	t.home, t.pattern = path.Clean(name[:cut]), name[cut:]
	if len(t.label()) > maxNameBytes {
		return t, connector.Invalid("the file's name is longer than %d bytes", maxNameBytes)
	}
	if t.format, err = FindFormat(given.Options["format"], given.Object.Name); err != nil {
		return t, err
	}
	zone := strings.TrimSpace(given.Options["time_zone"])
	if t.zone, err = time.LoadLocation(zone); err != nil {
		return t, connector.Invalid("option time_zone must be a name such as Europe/Berlin, not %q", zone)
	}
	t.partitionBy, err = parsePartitionBy(given.Options["partition_by"])
	return t, err
}

// isFolder reports whether the name stands for a folder of part files and not for one file.
func (t target) isFolder() bool {
	return t.write == connector.Append || len(t.partitionBy) > 0 || t.maxFileSize > 0
}

// label is the pattern as one name, for what is kept beside the data. Spark would take a name
// with = for a partition, even one that starts with an underscore.
func (t target) label() string { return strings.NewReplacer("/", "%2F", "=", "%3D").Replace(t.pattern) }

// at returns the store's name of something in the target's home.
func (t target) at(name string) string { return path.Join(t.home, name) }

func (t target) String() string { return t.at(t.pattern) }

// Readers of a folder skip names that start with _ or a dot, and none of these has a data file's ending.
func (t target) manifestName() string { return "_" + t.label() + ".manifest.json" }
func (t target) historyName(commit string) string {
	return "_" + t.label() + ".manifests/" + commit + ".json"
}

func (t target) rejectedName(commit string) string {
	return "_" + t.label() + ".rejected-" + commit + ".ndjson"
}
func (t target) stagingPrefix() string { return "." + t.label() + ".staging-" }

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}|[{}]`)
	ownName     = regexp.MustCompile(`(^|/)(_[^/]*\.(manifest\.json|manifests|rejected-[^/]*)|\.[^/]*\.staging-[^/]*|\.spile-folder)(/|$)`)
	// Two spellings of one pattern must be one target.
	shorthands  = strings.NewReplacer("{year}-{month}-{day}", "{date}", "{hour}{minute}{second}", "{time}")
	timeLayouts = map[string]string{
		"{date}": time.DateOnly, "{time}": "150405", "{offset}": "-0700",
		"{year}": "2006", "{month}": "01", "{day}": "02", "{hour}": "15", "{minute}": "04", "{second}": "05",
	}
)

func parseName(name string) (string, error) {
	switch {
	case strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, `\`):
		return "", connector.Invalid("the name %q holds a backslash or a control character; folders are separated by /", name)
	case path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") || path.Clean(name) == ".":
		return "", connector.Invalid("the name %q must be a path inside the connection's folder, such as sales/sales.parquet", name)
	case ownName.MatchString(name):
		return "", connector.Invalid("the name %q is one that Spile uses for its own files", name)
	}
	for _, found := range placeholder.FindAllString(name, -1) {
		if timeLayouts[found] == "" && found != "{run}" {
			return "", connector.Invalid("%s in the name is none of {date}, {time}, {year}, {month}, {day}, {hour}, {minute}, {second}, {offset} and {run}", found)
		}
	}
	return shorthands.Replace(path.Clean(name)), nil
}

// expand returns the name below home that a run writes to.
func (t target) expand(now time.Time, run string) string {
	return placeholder.ReplaceAllStringFunc(t.pattern, func(found string) string {
		if found == "{run}" {
			return escape(run)
		}
		return now.In(t.zone).Format(timeLayouts[found])
	})
}
