// Package mondrian runs Debian's Mondrian, an OLAP server written by others, on a small invented cube.
package mondrian

import (
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/interop/outside"
)

var (
	//go:embed Serve.java
	launcher string
	//go:embed schema.xml
	schema string
)

const jars = "mondrian olap4j eigenbase-properties eigenbase-resgen eigenbase-xom cup_runtime log4j-1.2 h2 servlet-api xercesImpl " +
	"commons-io commons-lang commons-collections3 commons-dbcp commons-pool commons-logging commons-math commons-vfs2 " +
	"jetty9-server jetty9-servlet jetty9-security jetty9-http jetty9-io jetty9-util jetty9-util-ajax"

// The cubes. Orphans has a fact whose store is not in its dimension.
const (
	Sales   = "xmla:Demo/Sales"
	Orphans = "xmla:Demo/Orphans"
)

// Server is a running Mondrian.
type Server struct {
	// Address is host:port. Every path answers.
	Address string
	// URL is a connection's.
	URL string
	// Rows are those of [Sales], flattened: time, store, product, revenue and units.
	Rows [][]string
}

// Start returns a server that runs until the test ends. It refuses a result of more than resultLimit rows, unless that is 0.
func Start(t testing.TB, resultLimit int) *Server {
	t.Helper()
	java, dir, s := outside.Program(t, "java"), t.TempDir(), new(Server)
	var classes []string
	for jar := range strings.FieldsSeq(jars) {
		classes = append(classes, "/usr/share/java/"+jar+".jar")
	}
	sources := fmt.Sprintf(`<DataSources><DataSource><DataSourceName>Demo</DataSourceName><DataSourceDescription>Demo</DataSourceDescription><URL/>
		<DataSourceInfo>Provider=mondrian;JdbcDrivers=org.h2.Driver;Jdbc="jdbc:h2:mem:demo;DB_CLOSE_DELAY=-1;INIT=RUNSCRIPT FROM '%s/data.sql'"</DataSourceInfo>
		<ProviderName>Mondrian</ProviderName><ProviderType>MDP</ProviderType><AuthenticationMode>Unauthenticated</AuthenticationMode>
		<Catalogs><Catalog name="Demo"><Definition>file:%[1]s/schema.xml</Definition></Catalog></Catalogs></DataSource></DataSources>`, dir)
	for name, content := range map[string]string{"Serve.java": launcher, "schema.xml": schema, "data.sql": s.invent(), "sources.xml": sources} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	process := exec.CommandContext(t.Context(), java, "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8",
		"-Dmondrian.result.limit="+strconv.Itoa(resultLimit), "-cp", strings.Join(classes, ":"), filepath.Join(dir, "Serve.java"), "file:"+dir+"/sources.xml")
	var log bytes.Buffer
	process.Stderr = &log
	_, err := process.StdinPipe()
	require.NoError(t, err)
	out, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		if _ = process.Wait(); t.Failed() { // The end of the test has killed it.
			t.Logf("Mondrian's log:\n%.3000s", &log)
		}
	})
	port, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	s.Address = "127.0.0.1:" + strings.TrimSpace(port)
	s.URL = "xmla+http://" + s.Address + "/xmla"
	return s
}

// invent fills Rows and returns the SQL that holds the same. Captions repeat, some members have no
// facts, and one product has so many that it needs pages of its own.
func (s *Server) invent() string {
	stores := [][2]string{{"DE", "Central"}, {"DE", "Köln"}, {"FR", "Unused"}, {"US", "Central"}}
	products := []string{"Pipe [20mm]", "Nuts & Bolts", "0001", "a/b"}
	for i := range 36 {
		products = append(products, fmt.Sprintf("Part %02d", i))
	}
	var storeRows, productRows, facts []string
	for id, store := range stores {
		storeRows = append(storeRows, fmt.Sprintf("(%d, '%s', '%s')", id, store[0], store[1]))
	}
	for product, name := range products {
		productRows = append(productRows, fmt.Sprintf("(%d, '%s')", product, name))
		for n := range 24 * len(stores) {
			year, month, store := 2023+n%24/12, 1+n%12, n/24
			if store == 2 || product%5 == 4 || product != 1 && (n+product)%19 != 0 {
				continue
			}
			revenue := strconv.FormatFloat(float64(n*product)-20.25, 'f', -1, 64)
			shown := revenue
			if n%7 == 0 {
				revenue, shown = "NULL", memorytest.Null
			}
			facts = append(facts, fmt.Sprintf("(%d, %d, %d, %d, %s, %d)", year, month, store, product, revenue, n))
			s.Rows = append(s.Rows, []string{fmt.Sprintf("%d/%d", year, month), stores[store][0] + "/" + stores[store][1], name, shown, strconv.Itoa(n)})
		}
	}
	table := func(name, columns string, rows ...string) string {
		return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s) AS SELECT * FROM (VALUES %s);\n", name, columns, strings.Join(rows, ", "))
	}
	return table("STORES", "ID INT, COUNTRY VARCHAR(2), NAME VARCHAR(20)", storeRows...) +
		table("PRODUCTS", "ID INT, NAME VARCHAR(20)", productRows...) +
		table("SALES", "SALES_YEAR INT, SALES_MONTH INT, STORE INT, PRODUCT INT, REVENUE DECIMAL(15, 2), UNITS INT", facts...) +
		table("ORPHANS", "STORE INT, UNITS INT", "(0, 5)", "(99, 2)")
}
