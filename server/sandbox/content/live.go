package content

// live adds the tables that keep changing. Dates and times of day are local, and time stamps UTC.
func (b *builder) live() {
	const itemsEach, customersEach = 3, 3
	items := b.count("ZORDERS", 300)
	order := position.over(itemsEach)
	company, contact := b.below("live company", len(companyCodes)).of(order), b.below("live customer", customersEach).of(order)
	product, quantity := b.below("live product", len(products)), b.below("live quantity", 24).plus(1)
	created := func(count int, row number) (day, time cell) {
		return date(spread(count, businessDays).of(row)), at(row, b.officeHours("live time"))
	}
	day, time := created(ceilDiv(items, itemsEach), order)
	b.generate("ZORDERS", "Sales order items, changing", items, []column{
		b.client(),
		{"*VBELN CHAR(10) ~ALPHA Sales document", digits(10, order.plus(50000001))},
		{"*POSNR NUMC(6) Item", digits(6, position.modulo(itemsEach).plus(1).times(10))},
		{"VKORG CHAR(4) Sales organisation", from(companyCodes, company)},
		{"KUNNR CHAR(10) ~ALPHA Sold-to party", customerNumber(func(row int) int { return company(row)*customersEach + contact(row) })},
		{"MATNR CHAR(40) ~MATN1 Material", materialNumber(product)},
		{"ARKTX CHAR(40) Item description", from(products, product)},
		{"KWMENG QUAN(15,3) @VRKME Order quantity", decimal(3, quantity.times(1000))},
		{"VRKME UNIT ~CUNIT Sales unit", fixed("ST")},
		{"NETWR CURR(15,2) @WAERK Net value", decimal(2, inCurrency(b.price("live value"), company))},
		{"WAERK CUKY Document currency", from(currencies, company)},
		{"ERDAT DATS Created on", day},
		{"ERZET TIMS Entry time", time},
		{"AEDAT DATS Changed on", fixed("00000000")},
		{"CHANGED_AT DEC(21,7) =TIMESTAMPL Created or changed at", joined(day, time, fixed(".0000000"))},
	})
	postings := b.count("ZPOSTINGS", 300)
	company = b.below("posting company", len(companyCodes))
	day, time = created(postings, position)
	b.generate("ZPOSTINGS", "Postings, growing", postings, []column{
		b.client(),
		{"*BELNR NUMC(10) Document number", digits(10, position.plus(1))},
		{"BUKRS CHAR(4) Company code", from(companyCodes, company)},
		{"SGTXT CHAR(50) Item text", b.oneOf("live text", postingTexts...)},
		{"WRBTR CURR(13,2) @WAERS Amount", decimal(2, inCurrency(b.sometimesNegative("live amount", b.price("live amount")), company))},
		{"WAERS CUKY Currency", from(currencies, company)},
		{"CPUDT DATS Entered on", day},
		{"CPUTM TIMS Time of entry", time},
		{"CREATED_AT DEC(15) =TIMESTAMP Created at", joined(day, time)},
	})
	b.literal("RSPMREQUEST", "Requests of advanced DataStore objects", `*REQUEST_TSN NUMC(23) Request; *STORAGE CHAR(2) Storage
		TLOGO CHAR(4) Object type; DATATARGET CHAR(30) Data target; REQUEST_STATUS CHAR(2) Status; RECORDS INT8 Records
		LAST_TIME_STAMP NUMC(23) Last changed at; USERNAME CHAR(12) User`, nil)
}

// extractors adds the tables that list DataSources and CDS extractors. Most of these have no service.
func (b *builder) extractors() {
	var sources, texts, attributes [][]string
	for _, s := range []struct{ name, kind, delta, exposed, text string }{
		{"ZSALES", "TRAN", "AIMD", "X", "Sales order items"},
		{"ZCUSTOMER", "ATTR", "", "X", "Customers"},
		{"2LIS_11_VAITM", "TRAN", "ABR", "X", "Sales document item data"},
		{"0FI_GL_14", "TRAN", "AIED", "X", "General ledger: leading ledger line items"},
		{"0MATERIAL_ATTR", "ATTR", "NEWE", "X", "Material number"},
		{"0COMP_CODE_TEXT", "TEXT", "", "", "Company code"},
	} {
		// D is the version as delivered, which a reader must leave out.
		for _, version := range []string{"A", "D"} {
			sources = append(sources, []string{s.name, version, s.kind, s.delta})
			texts = append(texts, []string{s.name, version, "E", s.text})
		}
		attributes = append(attributes, []string{s.name, s.exposed})
	}
	const source, version = "*OLTPSOURCE CHAR(30) DataSource;", "*OBJVERS CHAR Object version;"
	b.literal("ROOSOURCE", "DataSources", source+version+"TYPE CHAR(4) Type; DELTA CHAR(4) Delta process",
		append(sources, []string{"0HR_PA_0", "D", "TRAN", ""}))
	b.literal("ROOSOURCET", "Texts of DataSources", source+version+"*LANGU LANG Language; TXTLG CHAR(60) Long description", texts)
	b.literal("ROOSATTR", "Attributes of DataSources", source+"EXPOSE_EXTERNAL CHAR Released for ODP", attributes)
	b.literal("RSODPABAPCDSVIEW", "CDS views that are ODPs", "*SQLVIEWNAME CHAR(16) SQL view; DDLNAME CHAR(40) DDL source",
		[][]string{{"ZISALESORDER", "ZI_SALESORDER"}, {"ZIJOURNALENTRY", "ZI_JOURNALENTRY"}})
	if !b.options.ClassicDSOs {
		b.literal("IXTRCTNENBLDVW", "CDS views enabled for data extraction", `*DATAEXTRACTIONVIEWNAME CHAR(30) View
			DATAEXTRACTIONVIEWDESCRIPTION CHAR(60) Description; ISSAPRELEASEDVIEW CHAR Released; DELTACHGDATACAPTUREISSUPPORTED CHAR Has deltas`,
			[][]string{{"ZI_SalesOrder", "Sales order", "", "X"}, {"ZI_JournalEntry", "Journal entry"}}).IsView = true
	}
}
