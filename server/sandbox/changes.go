package sandbox

import (
	"time"

	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/churn"
	"github.com/spile-hq/spile/server/sandbox/content"
)

// Churn returns what changes the tables ZORDERS and ZPOSTINGS and the aDSO ZBACKLOG, when it is stepped.
func (s *System) Churn() *churn.Churn { return s.churn }

// Activations returns the change log of a standard aDSO, or nil for any other name.
func (s *System) Activations(dso string) *changelog.Log { return s.activations[dso] }

func (s *System) startChanges(numbers *changelog.Numbers) {
	s.activations = map[string]*changelog.Log{}
	for _, dso := range s.company.DSOs {
		if dso.Kind == content.Standard {
			s.activations[dso.Name] = changelog.New(s.company, dso, numbers)
		}
	}
	s.churn = churn.New(s.options.Seed, s.Now,
		churn.Target{
			Table: s.Table("ZORDERS"), Number: "VBELN", Late: true,
			Stamps: churn.Stamps{CreatedOn: "ERDAT", CreatedTime: "ERZET", ChangedOn: "AEDAT", At: "CHANGED_AT"},
		},
		churn.Target{
			Table: s.Table("ZPOSTINGS"), Number: "BELNR", Late: true, InsertOnly: true,
			Stamps: churn.Stamps{CreatedOn: "CPUDT", CreatedTime: "CPUTM", At: "CREATED_AT"},
		},
		churn.Target{
			Table: s.Table(s.company.DSO("ZBACKLOG").Content), Number: "DOC_NUMBER", Stamps: churn.Stamps{CreatedOn: "CALDAY"},
			Around: func(now time.Time) func() { return s.Activations("ZBACKLOG").BeginAt(now).Finish },
		})
}
