package sandbox

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spile-hq/spile/server/sandbox/gateway"
	"github.com/spile-hq/spile/server/sandbox/providers"
)

// Profile is a kind of SAP system.
type Profile string

// The profiles.
const (
	// BW75 is BW 7.5, with classic DSOs beside aDSOs.
	BW75 Profile = "bw75"
	// BW4 is BW/4HANA, where every DSO is an aDSO and the BAPI_ODSO functions are gone.
	BW4 Profile = "bw4"
)

// The logon data of a sandbox.
const (
	Client          = "100"
	DefaultUser     = "EXTRACT"
	DefaultPassword = "Maple-4711"
)

// Options describe a system. The zero value is a small BW 7.5 with the newest table reader.
type Options struct {
	Profile Profile
	// Generation of RFC_READ_TABLE: 1, 2 or 3. The default is 3.
	Generation int
	// NoSorting and NoETData take GET_SORTED and ET_DATA from generations 2 and 3. Generation 1 never has them.
	NoSorting, NoETData bool
	// WideReaders adds /BODS/RFC_READ_TABLE2 and /SAPDS/RFC_READ_TABLE2.
	WideReaders bool
	// Without names functions that the system lacks.
	Without []string

	// Seed decides all generated values, and the order of unsorted replies.
	Seed uint64
	// Rows sets the row counts of generated tables and DSOs, by name. An unknown name is an error.
	Rows map[string]int
	// Scale multiplies the other generated tables' row counts, which are a few thousand each.
	Scale int
	// Catalogue is the number of further small tables in the dictionary. The default and the most is 20,000.
	Catalogue int

	// User and Password default to [DefaultUser] and [DefaultPassword].
	User, Password string
	// MaxConnections is the number of open connections beyond which new ones are closed at once. 0 is no limit.
	MaxConnections int
	// MaxRowsPerCall makes a table read dump when it holds more rows. 0 is no limit.
	MaxRowsPerCall int
	// Providers picks among the ways in which BW's reading functions might answer.
	Providers providers.Quirks
	// Gateway tunes the native RFC port.
	Gateway gateway.Options
	// Now is the system's clock. The default is [time.Now].
	Now func() time.Time
	// Zone is the system's time zone, in which it writes dates and times of day. The default is UTC.
	Zone *time.Location
}

func (o Options) withDefaults() (Options, error) {
	o.Profile = cmp.Or(o.Profile, BW75)
	o.Generation = cmp.Or(o.Generation, 3)
	o.User = cmp.Or(o.User, DefaultUser)
	o.Password = cmp.Or(o.Password, DefaultPassword)
	o.Zone = cmp.Or(o.Zone, time.UTC)
	o.Gateway.Programs = cmp.Or(o.Gateway.Programs, new(gateway.Programs))
	if o.Now == nil {
		o.Now = time.Now
	}
	switch {
	case o.Profile != BW75 && o.Profile != BW4:
		return o, fmt.Errorf("the profile is %q; it must be %s or %s", o.Profile, BW75, BW4)
	case o.Generation < 1 || o.Generation > 3:
		return o, fmt.Errorf("the reader generation is %d; it must be 1, 2 or 3", o.Generation)
	default:
		return o, nil
	}
}
