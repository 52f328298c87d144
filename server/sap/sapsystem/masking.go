package sapsystem

import (
	"regexp"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// genericReaders matches the functions whose caller chooses what they read or run, and copies that
// keep the telling part of the name.
var genericReaders = regexp.MustCompile(strings.Join([]string{
	// Tables.
	`READ_?TAB`, `TAB(LE)?_?READ`, `TABLE_ENTRIES`, `GET_TABLE`, `TABLE_?BLOCK`, `TABLE_ACCESS`, `TABLE_COMPRESS`, `TBL_READER`, `STREAM_READ`, `EXTRACT_TAB`, `^SE16`, `^C?SRTT_`,
	// BW.
	`RSDRI_`, `RSDPL_`, `RSDRC_`, `ODSO_READ`, `DSO_.*READ`, `RSB_API_OHS_.*READ`, `^RSNDI_.*GET`, `^RSAR_ODS_API_GET`, `^RSAP_IOBJ_READ`, `RODPS_`, `^RSA3_`, `^RSFH_`,
	// Queries.
	`^RSAQ_`, `^RRW3_`, `^RS_VC_GET_QUERY`, `^BICS_`, `^BAPI_MD(DATASET|PROVIDER)`, `^RSR_(MDX|XMLA)`, `HELPVALUES`, `^F4IF_`,
	// Code, SQL, reports, screens and files.
	`ABAP_INSTALL`, `ABAP_RUN`, `EXECUTE_SQL`, `SQL_EXEC`, `DB_EXECUTE`, `CALL_TRANSACTION`, `EXECUTE_REPORT`, `^SXPG_`, `SPOOL`, `^EPS2?_`,
}, "|"))

// checkMasked refuses a function that could read around a connection's masking rules.
func (s *System) checkMasked(name string) error {
	if s.masking == nil || !genericReaders.MatchString(name) {
		return nil
	}
	refusal := connector.Invalid("this connection has masking rules, so it cannot call %s, which reads whatever its caller names", name)
	refusal.Advice = "Read the table or provider as an object, such as table:NAME."
	return refusal
}

// CheckCall is [System.CheckFunction] for a call whose whole answer a person gets to see.
func (s *System) CheckCall(name string) error {
	if err := s.CheckFunction(name); err != nil || s.masking == nil {
		return err
	}
	return s.masking.CheckRaw(connector.Object{Kind: "function", Name: strings.ToUpper(strings.TrimSpace(name))})
}
