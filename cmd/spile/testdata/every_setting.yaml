# Every setting of the file has a value here, so that each is seen to survive apply and export.
connections:
  bw:
    url: sap://EXTRACT@127.0.0.1:1?client=100
    password: ${BW_PASSWORD}
    description: 'Costs $${5}: "no" # yes'
    options: {allow_write: true, http_url: "sap+http://127.0.0.1:1"}
    blackouts: ["Mon-Fri 08:00-18:00 Europe/Berlin"]
  erp:
    url: sap+http://EXTRACT@127.0.0.1:1?client=100
    password: ${BW_PASSWORD}
    masking: ["mask table:KNA1 NAME1"]
  dwh: {url: "postgres://loader@127.0.0.1:1/lake", password: "${BW_PASSWORD}"}
  files: {url: "file:///"}
pipelines:
  shaped:
    from: {connection: bw, object: "dso:ZSALES", options: {route: table}}
    to: {connection: files, object: "file:shaped", write: append, options: {format: csv}}
    columns: [A, B, C, D, E, F, G, "NULL"]
    where: A > "007" && B != "<<"
    amounts: stored
    bad_values: reject
    steps:
      - filter: A > "1"
      - constant: {"$${KEY}": "", "<<": "true", ZERO: "010"}
      - compute: H = A
      - alpha_in: [A]
      - alpha_out: [B]
      - mask: {columns: [C], keep_last: 4}
      - hash: {columns: [D], key_name: orders}
      - flatten: {column: E, into: [CITY = address.city]}
      - rename: {F: "on"}
      - drop: [G]
      - select: [A, B]
      - sort: [A desc]
    before: [{start_chain: ZLOAD, timeout: 90m, connection: bw}, {start_chain: ZTIDY, wait: false}]
    after: [{raise_event: Z_DONE, parameter: "1e3"}]
    schedule: "*/15 * * * *"
    time_zone: Europe/Berlin
    schedule_off: true
    startable_by: bw
  compared:
    from: {connection: bw, object: "table:VBAK"}
    to: {connection: dwh, object: "table:compared", write: merge}
    mode: delta
    delta: {method: compare, max_delete_percent: 5}
    key: [VBELN]
  dated:
    from: {connection: bw, object: "table:VBAK"}
    to: {connection: dwh, object: "table:dated", write: merge}
    mode: delta
    delta: {method: date, columns: [ERDAT, AEDAT], overlap: 48h}
  summed:
    from: {connection: bw, object: "odp:/sap/opu/odata/sap/ZSALES_SRV/EntityOfZSALES"}
    to: {connection: dwh, object: "table:summed", write: merge}
    mode: delta
    images: additive
  mapped:
    from: {connection: dwh, object: "table:orders"}
    to:
      connection: bw
      object: dso:ZSTAGE_SO
      mapping:
        DOC_NUMBER: {column: order_no}
        CURRENCY: {constant: EUR}
        AMOUNT: {expression: net + tax}
        ZSTATUS: {}
      ignore: [note]
  joined:
    from:
      connection: dwh
      object: table:orders
      items: {object: "query:lines", on: [id = order_id], options: {sql: "SELECT *\n  FROM lines"}}
    to:
      connection: bw
      object: xi:SalesOrder_Out
      options:
        namespace: urn:example:orders
        service: SHOP
        template: |
          <tt:transform xmlns:tt="http://www.sap.com/transformation-templates">
            <tt:root name="HEADER"/>
            <tt:root name="ITEMS"/>
            <tt:template><Order><Customer tt:value-ref="HEADER.customer"/></Order></tt:template>
          </tt:transform>
