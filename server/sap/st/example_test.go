package st_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/st"
)

func Example() {
	template, err := st.Parse(`<tt:transform xmlns:tt="http://www.sap.com/transformation-templates">
		<tt:root name="DAY"/>
		<tt:template><due tt:value-ref="DAY"/></tt:template>
	</tt:transform>`)
	if err != nil {
		log.Fatal(err)
	}
	program, err := template.Bind(abap.NewField("DAY", abap.Of(abap.Date)))
	if err != nil {
		log.Fatal(err)
	}
	roots, err := program.Read(strings.NewReader("<due>2026-12-31</due>"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(roots.Text("DAY"))
	if err := program.Write(os.Stdout, roots); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 20261231
	// <?xml version="1.0" encoding="utf-8"?><due>2026-12-31</due>
}
