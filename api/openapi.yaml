components:
  schemas:
    ABAPField:
      additionalProperties: false
      properties:
        conversion_exit:
          type: string
        data_element:
          type: string
        domain:
          type: string
        key:
          type: boolean
        name:
          type: string
        offset:
          description: In bytes, on a Unicode system.
          format: int64
          type: integer
        ref_field:
          description: The currency of an amount, or the unit of a quantity.
          type: string
        ref_table:
          type: string
        text:
          type: string
        type:
          $ref: "#/components/schemas/ABAPType"
      required:
        - name
        - type
      type: object
    ABAPType:
      additionalProperties: false
      properties:
        data_type:
          examples:
            - CURR
          type: string
        decimals:
          format: int64
          type: integer
        fields:
          description: Of a structure.
          items:
            $ref: "#/components/schemas/ABAPField"
          type:
            - array
            - "null"
        kind:
          enum:
            - char
            - numc
            - date
            - time
            - packed
            - float
            - int1
            - int2
            - int4
            - int8
            - decfloat16
            - decfloat34
            - utclong
            - raw
            - string
            - xstring
            - structure
            - table
          type: string
        length:
          format: int64
          type: integer
        name:
          type: string
        row:
          $ref: "#/components/schemas/ABAPType"
          description: Of a table.
      required:
        - kind
      type: object
    Action:
      additionalProperties: false
      properties:
        connection:
          description: "Default: the pipeline's source if that is SAP, else its destination."
          type: string
        parameter:
          description: Of the event.
          type: string
        raise_event:
          description: The background event to raise.
          type: string
        start_chain:
          description: The process chain to start.
          examples:
            - ZSALES_DAILY
          type: string
        timeout:
          description: "The longest wait. Default: 6h."
          examples:
            - 90m
          type: string
        wait:
          description: "Wait for the chain's end, and fail if it is red. Default: true."
          type: boolean
      type: object
    Alert:
      additionalProperties: false
      properties:
        episode:
          description: The same from the first alert about a trouble to its resolution.
          type: string
        expires_at:
          format: date-time
          type: string
        link:
          description: "The page in the console: a path in the API, a whole address in a message."
          type: string
        name:
          type: string
        origin:
          description: Whose fault it is.
          enum:
            - source
            - network
            - destination
            - settings
            - data
            - spile
          type: string
        resolved_at:
          description: Set once the trouble is over, or its subject deleted.
          format: date-time
          type: string
        since:
          format: date-time
          type: string
        state:
          enum:
            - late
            - failed
            - stalled
            - paused
            - expiring
            - expired
          type: string
        subject:
          enum:
            - pipeline
            - connection
            - delta_token
            - api_token
          type: string
      required:
        - episode
        - subject
        - name
        - state
        - since
        - link
      type: object
    Answer:
      additionalProperties: false
      properties:
        answer:
          description: The run option answer. It holds for this failure only.
          type: string
        label:
          type: string
      required:
        - label
        - answer
      type: object
    Applied:
      additionalProperties: false
      properties:
        changes:
          items:
            $ref: "#/components/schemas/Change"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
      required:
        - dry_run
        - changes
      type: object
    AuditCheck:
      additionalProperties: false
      properties:
        head:
          description: The head of an earlier verification. The log must still lead through it.
          maxLength: 200
          type: string
      type: object
    AuditEntry:
      additionalProperties: false
      properties:
        action:
          examples:
            - pipeline.save
          type: string
        actor:
          type: string
        at:
          format: date-time
          type: string
        details:
          description: An object whose members depend on the action. It holds no secret.
        id:
          description: "Numbers can be left out: only verifying shows a missing entry."
          format: int64
          type: integer
        subject:
          type: string
        token:
          description: The API token that the actor came in with.
          format: int64
          type: integer
      required:
        - id
        - at
        - actor
        - action
        - subject
        - details
      type: object
    AuditVerdict:
      additionalProperties: false
      properties:
        entries:
          description: How many were checked.
          format: int64
          type: integer
        faults:
          format: int64
          type: integer
        findings:
          description: The first 20 faults.
          items:
            type: string
          type:
            - array
            - "null"
        head:
          description: Keep it outside the database, and give it to the next verification. Only an intact log has one.
          type: string
        inherited:
          description: Those from before the log was protected. They are vouched for as of the entry audit.adopt.
          format: int64
          type: integer
        intact:
          type: boolean
      required:
        - intact
        - entries
        - inherited
        - faults
        - findings
      type: object
    Call:
      additionalProperties: false
      properties:
        error:
          $ref: "#/components/schemas/CallError"
        input:
          description: The parameters that were sent, by name.
        interface:
          $ref: "#/components/schemas/Function"
        output:
          description: The parameters that came back, by name.
      required:
        - interface
      type: object
    CallError:
      additionalProperties: false
      properties:
        failure:
          examples:
            - exception
          type: string
        function:
          type: string
        key:
          description: The name of the exception or runtime error.
          type: string
        messages:
          items:
            $ref: "#/components/schemas/CallMessage"
          type:
            - array
            - "null"
        text:
          type: string
      required:
        - failure
      type: object
    CallMessage:
      additionalProperties: false
      properties:
        class:
          type: string
        field:
          type: string
        number:
          type: string
        parameter:
          type: string
        row:
          format: int64
          type: integer
        text:
          type: string
        type:
          description: E, A and X are errors.
          type: string
        variables:
          items:
            type: string
          maxItems: 4
          type:
            - array
            - "null"
      type: object
    CallRequest:
      additionalProperties: false
      properties:
        connection:
          type: string
        finish:
          description: Runs on the same connection, unless the call fails. It needs native RFC.
          enum:
            - commit
            - rollback
          type: string
        function:
          examples:
            - STFC_CONNECTION
          type: string
        input:
          description: The parameters by name. SAP applies its defaults to those left out.
      required:
        - connection
        - function
      type: object
    CallResult:
      additionalProperties: false
      properties:
        call:
          $ref: "#/components/schemas/Call"
        messages:
          description: All that the function and the commit returned.
          items:
            $ref: "#/components/schemas/CallMessage"
          type:
            - array
            - "null"
        transaction:
          enum:
            - not-committed
            - committed
            - rolled-back
            - commit-failed
            - unknown
          type: string
      required:
        - transaction
        - call
      type: object
    Caller:
      additionalProperties: false
      properties:
        connections:
          additionalProperties:
            type: string
          description: Higher roles on single connections, by their names.
          type: object
        name:
          type: string
        role:
          description: Held on every connection, and for what belongs to none.
          enum:
            - viewer
            - operator
            - editor
            - admin
          type: string
      required:
        - name
      type: object
    Catalog:
      additionalProperties: false
      properties:
        connection:
          type: string
        counts:
          items:
            $ref: "#/components/schemas/KindCount"
          type:
            - array
            - "null"
        failure:
          $ref: "#/components/schemas/Failure"
          description: Why the last refresh was incomplete. What was indexed before is kept.
        refreshed_at:
          description: When the last refresh ended.
          format: date-time
          type: string
        refreshing:
          description: A refresh is waiting or under way.
          type: boolean
      required:
        - connection
        - counts
        - refreshing
      type: object
    CellFault:
      additionalProperties: false
      properties:
        column:
          format: int64
          type: integer
        raw:
          type: string
        reason:
          type: string
        row:
          format: int64
          type: integer
      required:
        - row
        - column
        - raw
        - reason
      type: object
    Chain:
      additionalProperties: false
      properties:
        description:
          type: string
        name:
          type: string
        no_runs:
          description: Why the runs cannot be listed, if they cannot.
          type: string
        no_start:
          $ref: "#/components/schemas/Failure"
          description: Why this connection cannot start it, if it cannot.
        processes:
          items:
            $ref: "#/components/schemas/ChainProcess"
          type:
            - array
            - "null"
        runs:
          description: The latest 20, newest first.
          items:
            $ref: "#/components/schemas/ChainRun"
          type:
            - array
            - "null"
      required:
        - name
        - processes
        - runs
      type: object
    ChainMessage:
      additionalProperties: false
      properties:
        key:
          description: SAP's message class and number.
          examples:
            - RSPC 065
          type: string
        level:
          enum:
            - info
            - warn
            - error
          type: string
        text:
          type: string
      required:
        - level
        - key
        - text
      type: object
    ChainProcess:
      additionalProperties: false
      properties:
        ended_at:
          format: date-time
          type: string
        instance:
          description: What the process made, such as a request.
          type: string
        started_at:
          format: date-time
          type: string
        state:
          enum:
            - waiting
            - active
            - green
            - red
            - skipped
          type: string
        type:
          examples:
            - DTP_LOAD
          type: string
        variant:
          type: string
      required:
        - type
        - variant
        - state
      type: object
    ChainRef:
      additionalProperties: false
      properties:
        chain:
          examples:
            - ZSALES_DAILY
          type: string
        connection:
          type: string
      required:
        - connection
        - chain
      type: object
    ChainReport:
      additionalProperties: false
      properties:
        began:
          description: Date and time on the SAP system's clock, which names no zone.
          examples:
            - "2026-03-01 02:00:00"
          type: string
        chain:
          type: string
        log:
          items:
            $ref: "#/components/schemas/ChainMessage"
          type:
            - array
            - "null"
        log_id:
          description: BW's id of the run.
          type: string
        processes:
          items:
            $ref: "#/components/schemas/ChainProcess"
          type:
            - array
            - "null"
        state:
          enum:
            - waiting
            - active
            - green
            - red
            - skipped
          type: string
      required:
        - processes
        - log
        - chain
        - log_id
        - state
      type: object
    ChainRun:
      additionalProperties: false
      properties:
        began:
          description: Date and time on the SAP system's clock, which names no zone.
          examples:
            - "2026-03-01 02:00:00"
          type: string
        chain:
          type: string
        log_id:
          description: BW's id of the run.
          type: string
        state:
          enum:
            - waiting
            - active
            - green
            - red
            - skipped
          type: string
      required:
        - chain
        - log_id
        - state
      type: object
    ChainRunRef:
      additionalProperties: false
      properties:
        chain:
          examples:
            - ZSALES_DAILY
          type: string
        connection:
          type: string
        log_id:
          description: BW's id of the run.
          type: string
      required:
        - log_id
        - connection
        - chain
      type: object
    Change:
      additionalProperties: false
      properties:
        differences:
          items:
            $ref: "#/components/schemas/Difference"
          type:
            - array
            - "null"
        effect:
          enum:
            - created
            - updated
            - unchanged
          type: string
        kind:
          enum:
            - connection
            - pipeline
          type: string
        name:
          type: string
        replaces:
          $ref: "#/components/schemas/Edit"
          description: The last saving, if it did not come from this caller's file and the file was not based on it.
      required:
        - kind
        - name
        - effect
      type: object
    Channel:
      additionalProperties: false
      properties:
        address:
          description: The URL without its path and query.
          type: string
        ca_cert:
          description: A private CA to trust, in PEM.
          maxLength: 65536
          type: string
        from:
          description: The sender of e-mail.
          maxLength: 320
          type: string
        kind:
          enum:
            - webhook
            - email
          type: string
        name:
          type: string
        plaintext:
          description: Accept a connection without encryption.
          type: boolean
        problem:
          description: Why the last attempt failed.
          type: string
        sent_at:
          description: When it last took a message.
          format: date-time
          type: string
        to:
          description: Its recipients.
          items:
            type: string
          maxItems: 50
          type:
            - array
            - "null"
        waiting:
          description: Alerts that have yet to be sent.
          format: int64
          type: integer
      required:
        - name
        - kind
        - address
        - waiting
      type: object
    ChannelInput:
      additionalProperties: false
      properties:
        ca_cert:
          description: A private CA to trust, in PEM.
          maxLength: 65536
          type: string
        from:
          description: The sender of e-mail.
          maxLength: 320
          type: string
        plaintext:
          description: Accept a connection without encryption.
          type: boolean
        secret:
          description: The key that signs a webhook, or the SMTP password. Write-only. It may be left out together with the URL.
          maxLength: 1000
          type: string
        to:
          description: Its recipients.
          items:
            type: string
          maxItems: 50
          type:
            - array
            - "null"
        url:
          description: https:// for a webhook; smtp:// (STARTTLS) or smtps:// for e-mail. Its path and query are write-only. Left out, the stored one is kept.
          examples:
            - smtp://spile@mail.example:587
          maxLength: 2000
          type: string
      type: object
    Check:
      additionalProperties: false
      properties:
        advice:
          description: What to do about it.
          type: string
        detail:
          type: string
        name:
          type: string
        result:
          enum:
            - passed
            - warning
            - failed
            - skipped
          type: string
      required:
        - name
        - result
      type: object
    Checkpoint:
      additionalProperties: false
      properties:
        committed_at:
          format: date-time
          type: string
        expires_at:
          description: From when the source may delete changes that the pipeline still needs.
          format: date-time
          type: string
        first_load:
          type: boolean
        partial:
          description: The run had more to commit.
          type: boolean
        position:
          description: The start of the source's own record of how far it has been read.
          type: string
        run:
          format: int64
          type: integer
      required:
        - run
        - committed_at
      type: object
    Choice:
      additionalProperties: false
      properties:
        amounts:
          description: The value for amounts.
          enum:
            - business
            - stored
          type: string
        bad_values:
          description: The value for bad_values.
          enum:
            - fail
            - reject
          type: string
        label:
          type: string
        options:
          additionalProperties:
            type: string
          description: Values to add to the source's options.
          type: object
      required:
        - label
      type: object
    ColumnProfile:
      additionalProperties: false
      properties:
        bad:
          description: Cells with a fault. They count as neither null nor value.
          format: int64
          type: integer
        distinct:
          description: How many different values there are, null aside.
          format: int64
          type: integer
        max:
          description: The highest value.
          type: string
        min:
          description: The lowest value, exactly. Text is ordered by its bytes.
          type: string
        nulls:
          format: int64
          type: integer
      required:
        - nulls
        - distinct
      type: object
    Config:
      additionalProperties: false
      properties:
        based_on:
          additionalProperties:
            type: string
          description: "Written by the export: the revision of each. With it, applying refuses to undo what others have saved since."
          type: object
        connections:
          additionalProperties:
            $ref: "#/components/schemas/ConnectionSpec"
          type: object
        pipelines:
          additionalProperties:
            $ref: "#/components/schemas/PipelineSpec"
          type: object
      type: object
    Conflict:
      additionalProperties: false
      properties:
        edits:
          description: The newest first, and at most 20.
          items:
            $ref: "#/components/schemas/Edit"
          type:
            - array
            - "null"
        revision:
          description: The present one. A change that names it replaces theirs.
          format: int64
          type: integer
      required:
        - revision
        - edits
      type: object
    Connection:
      additionalProperties: false
      properties:
        blackouts:
          items:
            type: string
          type:
            - array
            - "null"
        created_at:
          format: date-time
          type: string
        description:
          type: string
        masking:
          items:
            type: string
          type:
            - array
            - "null"
        name:
          type: string
        options:
          additionalProperties:
            type: string
          type: object
        paused:
          description: Why all use of it has stopped; absent while it is usable.
          type: string
        revision:
          description: Rises with each change.
          format: int64
          type: integer
        secrets:
          description: "The names of the secrets that are stored: password, and secret options."
          items:
            type: string
          type:
            - array
            - "null"
        system:
          description: The name of its kind of system.
          examples:
            - sap
          type: string
        updated_at:
          format: date-time
          type: string
        url:
          type: string
      required:
        - name
        - system
        - url
        - revision
        - created_at
        - updated_at
      type: object
    ConnectionInput:
      additionalProperties: false
      properties:
        blackouts:
          description: Windows in which no scheduled run starts, such as 'Mon-Fri 08:00-18:00 Europe/Berlin'.
          items:
            type: string
          type:
            - array
            - "null"
        description:
          type: string
        forget:
          description: The names of stored secrets to remove.
          items:
            type: string
          type:
            - array
            - "null"
        masking:
          description: Rules that hide fields from all who read through it, such as 'mask table:KNA1 NAME1'.
          items:
            type: string
          type:
            - array
            - "null"
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.connection.sap"
            - $ref: "#/components/schemas/Options.connection.file"
            - $ref: "#/components/schemas/Options.connection.s3"
            - $ref: "#/components/schemas/Options.connection.azblob"
            - $ref: "#/components/schemas/Options.connection.postgres"
            - $ref: "#/components/schemas/Options.connection.kafka"
            - $ref: "#/components/schemas/Options.connection.snowflake"
            - $ref: "#/components/schemas/Options.connection.xmla"
            - $ref: "#/components/schemas/Options.connection.mysql"
            - $ref: "#/components/schemas/Options.connection.sqlserver"
            - $ref: "#/components/schemas/Options.connection.oracle"
            - $ref: "#/components/schemas/Options.connection.hana"
          description: Secret options are kept like the password.
          type: object
        password:
          description: Left out, the stored one is kept, unless the address changes.
          type: string
          writeOnly: true
        revision:
          description: The revision that this change is based on. Left out, the connection must be new.
          format: int64
          minimum: 0
          type: integer
        url:
          examples:
            - sap+https://EXTRACT@bw.example:44300?client=100
          maxLength: 2000
          type: string
      required:
        - url
      type: object
    ConnectionSpec:
      additionalProperties: false
      properties:
        blackouts:
          description: Windows in which no scheduled run starts, such as 'Mon-Fri 08:00-18:00 Europe/Berlin'.
          items:
            type: string
          type:
            - array
            - "null"
        description:
          type: string
        masking:
          description: Rules that hide fields from all who read through it, such as 'mask table:KNA1 NAME1'.
          items:
            type: string
          type:
            - array
            - "null"
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.connection.sap"
            - $ref: "#/components/schemas/Options.connection.file"
            - $ref: "#/components/schemas/Options.connection.s3"
            - $ref: "#/components/schemas/Options.connection.azblob"
            - $ref: "#/components/schemas/Options.connection.postgres"
            - $ref: "#/components/schemas/Options.connection.kafka"
            - $ref: "#/components/schemas/Options.connection.snowflake"
            - $ref: "#/components/schemas/Options.connection.xmla"
            - $ref: "#/components/schemas/Options.connection.mysql"
            - $ref: "#/components/schemas/Options.connection.sqlserver"
            - $ref: "#/components/schemas/Options.connection.oracle"
            - $ref: "#/components/schemas/Options.connection.hana"
          description: Secret options are kept like the password.
          type: object
        password:
          description: Left out, the stored one is kept, unless the address changes.
          type: string
          writeOnly: true
        url:
          examples:
            - sap+https://EXTRACT@bw.example:44300?client=100
          maxLength: 2000
          type: string
      required:
        - url
      type: object
    ConnectionTest:
      additionalProperties: false
      properties:
        checks:
          items:
            $ref: "#/components/schemas/Check"
          type:
            - array
            - "null"
        passed:
          description: No step failed.
          type: boolean
      required:
        - passed
        - checks
      type: object
    ConvertRequest:
      additionalProperties: false
      properties:
        call:
          $ref: "#/components/schemas/Call"
        format:
          description: The first three hold a whole call, and the others a table.
          enum:
            - json
            - avro
            - protobuf
            - csv
            - spreadsheet
            - arrow
          type: string
        table:
          description: "Default: the whole call."
          type: string
      required:
        - call
        - format
      type: object
    Count:
      additionalProperties: false
      properties:
        place:
          description: Where they were counted, if not in the destination itself.
          type: string
        rows:
          format: int64
          type: integer
        totals:
          items:
            $ref: "#/components/schemas/Total"
          type:
            - array
            - "null"
      required:
        - rows
      type: object
    Day:
      additionalProperties: false
      properties:
        failed:
          format: int64
          type: integer
        rows:
          description: Rows written by runs that succeeded.
          format: int64
          type: integer
        start:
          format: date-time
          type: string
        succeeded:
          format: int64
          type: integer
      required:
        - start
        - rows
        - succeeded
        - failed
      type: object
    Delta:
      additionalProperties: false
      properties:
        columns:
          description: "For date and timestamp one column, or two: created, then changed. A date with its time is written ERDAT+ERZET. For rising and distinct one column, for compare none."
          items:
            type: string
          type:
            - array
            - "null"
        max_delete_percent:
          description: "For compare: the pipeline pauses if more than this share of the rows is gone. Default: 20."
          format: int64
          maximum: 100
          minimum: 0
          type: integer
        method:
          description: Only compare finds deletes.
          enum:
            - date
            - timestamp
            - rising
            - distinct
            - compare
          type: string
        overlap:
          description: "How late a row may be committed and still be found. Default: 24h for date, otherwise 1h. Not for compare."
          examples:
            - 2h
          type: string
      required:
        - method
      type: object
    DeltaToken:
      additionalProperties: false
      properties:
        created_at:
          format: date-time
          type: string
        foreign:
          description: No request of this pipeline accounts for the token.
          type: boolean
        initial_load:
          type: boolean
        token:
          type: string
      required:
        - token
        - created_at
      type: object
    Difference:
      additionalProperties: false
      properties:
        after:
          type: string
        before:
          type: string
        field:
          examples:
            - to.write
          type: string
      required:
        - field
      type: object
    Edit:
      additionalProperties: false
      properties:
        at:
          format: date-time
          type: string
        by:
          type: string
        differences:
          items:
            $ref: "#/components/schemas/Difference"
          type:
            - array
            - "null"
      required:
        - by
        - at
      type: object
    Entry:
      additionalProperties: false
      properties:
        class:
          examples:
            - aDSO
          type: string
        connection:
          type: string
        description:
          type: string
        kind:
          type: string
        name:
          type: string
        object:
          examples:
            - dso:ZSALES
          type: string
        path:
          description: From the root of the tree to its folder.
          items:
            $ref: "#/components/schemas/Folder"
          type:
            - array
            - "null"
      required:
        - connection
        - object
        - kind
        - name
      type: object
    Event:
      additionalProperties: false
      properties:
        name:
          description: As defined in transaction SM62.
          type: string
        parameter:
          type: string
      required:
        - name
      type: object
    EventRequest:
      additionalProperties: false
      properties:
        connection:
          type: string
        name:
          description: As defined in transaction SM62.
          type: string
        parameter:
          type: string
      required:
        - connection
        - name
      type: object
    Exception:
      additionalProperties: false
      properties:
        name:
          type: string
        text:
          type: string
      required:
        - name
      type: object
    ExtractRequest:
      additionalProperties: false
      properties:
        amounts:
          description: "Default: business."
          enum:
            - business
            - stored
          type: string
        bad_values:
          description: "Default: fail."
          enum:
            - fail
            - reject
          type: string
        columns:
          description: "Default: all."
          items:
            type: string
          type:
            - array
            - "null"
        connection:
          type: string
        dry_run:
          description: Make the run a dry run, which gives the count and totals and writes nothing.
          type: boolean
        format:
          description: "For files. Default: parquet."
          enum:
            - parquet
            - csv
            - jsonl
            - avro
            - arrow
            - spreadsheet
          type: string
        items:
          $ref: "#/components/schemas/Items"
          description: Joined to the object's rows, which are then headers.
        object:
          examples:
            - dso:ZSALES
          type: string
        ongoing:
          description: "Propose the mode, key and schedule that keep the destination current. Default: a full load."
          type: boolean
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.from.sap.dso"
            - $ref: "#/components/schemas/Options.from.sap.openhub"
            - $ref: "#/components/schemas/Options.from.sap.cube"
            - $ref: "#/components/schemas/Options.from.sap.infoobject"
            - $ref: "#/components/schemas/Options.from.sap.odata"
            - $ref: "#/components/schemas/Options.from.sap.odp"
            - $ref: "#/components/schemas/Options.from.sap.table"
            - $ref: "#/components/schemas/Options.from.sap.function"
            - $ref: "#/components/schemas/Options.from.sap.query"
            - $ref: "#/components/schemas/Options.from.sap.chain"
            - $ref: "#/components/schemas/Options.from.sap.xmla"
            - $ref: "#/components/schemas/Options.from.file.file"
            - $ref: "#/components/schemas/Options.from.s3.file"
            - $ref: "#/components/schemas/Options.from.azblob.file"
            - $ref: "#/components/schemas/Options.from.postgres.table"
            - $ref: "#/components/schemas/Options.from.postgres.query"
            - $ref: "#/components/schemas/Options.from.kafka.topic"
            - $ref: "#/components/schemas/Options.from.snowflake.table"
            - $ref: "#/components/schemas/Options.from.snowflake.query"
            - $ref: "#/components/schemas/Options.from.xmla.xmla"
            - $ref: "#/components/schemas/Options.from.mysql.table"
            - $ref: "#/components/schemas/Options.from.mysql.query"
            - $ref: "#/components/schemas/Options.from.sqlserver.table"
            - $ref: "#/components/schemas/Options.from.sqlserver.query"
            - $ref: "#/components/schemas/Options.from.oracle.table"
            - $ref: "#/components/schemas/Options.from.oracle.query"
            - $ref: "#/components/schemas/Options.from.hana.table"
            - $ref: "#/components/schemas/Options.from.hana.query"
          type: object
        target:
          description: "The object to write. Default: a new one, named after the source. A destination with fields of its own needs it."
          examples:
            - dso:ZSTAGE
          type: string
        to:
          description: "The connection to write to. Default: the file connection."
          type: string
        where:
          type: string
      required:
        - connection
        - object
      type: object
    Fact:
      additionalProperties: false
      properties:
        object:
          description: The object of the same connection that it names.
          type: string
        text:
          type: string
        tone:
          enum:
            - good
            - bad
            - busy
          type: string
      required:
        - text
      type: object
    Failure:
      additionalProperties: false
      properties:
        advice:
          description: What to do next.
          type: string
        answers:
          description: What a person can say about a delivery that cannot go on by itself.
          items:
            $ref: "#/components/schemas/Answer"
          type:
            - array
            - "null"
        choices:
          description: Changes of settings, each of which resolves the failure.
          items:
            $ref: "#/components/schemas/Choice"
          type:
            - array
            - "null"
        detail:
          type: string
        origin:
          description: Whose fault it is.
          enum:
            - source
            - network
            - destination
            - settings
            - data
            - spile
          type: string
        run_with:
          $ref: "#/components/schemas/RunOptions"
          description: A run with these options would go on.
      required:
        - detail
      type: object
    Field:
      additionalProperties: false
      properties:
        amount:
          enum:
            - business
            - stored
          type: string
        currency:
          description: The column that holds this amount's currency.
          type: string
        description:
          type: string
        info_object:
          type: string
        key:
          type: boolean
        kind:
          enum:
            - text
            - bytes
            - bool
            - int32
            - int64
            - float64
            - decimal
            - decimal-text
            - date
            - time
            - timestamp
          type: string
        masked:
          description: How a masking rule of the connection replaces its values.
          enum:
            - mask
            - hash
          type: string
        name:
          type: string
        source_type:
          examples:
            - CURR 13,2
          type: string
        type:
          examples:
            - decimal(16,3)
          type: string
        unit:
          description: The column that holds this quantity's unit.
          type: string
      required:
        - name
        - kind
        - type
      type: object
    FieldSource:
      additionalProperties: false
      properties:
        column:
          type: string
        constant:
          examples:
            - EUR
          type: string
        expression:
          description: As in a compute step.
          type: string
      type: object
    File:
      additionalProperties: false
      properties:
        bytes:
          format: int64
          type: integer
        path:
          description: Relative to the destination's connection.
          type: string
        role:
          enum:
            - data
            - rejected
            - manifest
          type: string
        rows:
          format: int64
          type: integer
        sha256:
          type: string
      required:
        - path
        - role
        - rows
        - bytes
      type: object
    FlattenStep:
      additionalProperties: false
      properties:
        column:
          type: string
        into:
          description: "Each is NAME = path, perhaps followed by as and a type: NET = items[0].net as decimal(15,2)."
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - column
        - into
      type: object
    Flow:
      additionalProperties: false
      properties:
        from:
          description: The connection that it reads.
          type: string
        pipeline:
          type: string
        state:
          description: The first of these that holds. Paused includes a pause of either connection, and running a queued run. Good means that the last run succeeded; idle that it was cancelled or there is none.
          enum:
            - failing
            - paused
            - expiring
            - late
            - running
            - good
            - idle
          type: string
        to:
          description: The connection that it writes.
          type: string
      required:
        - pipeline
        - from
        - to
        - state
      type: object
    Folder:
      additionalProperties: false
      properties:
        count:
          description: The objects in it and below it.
          format: int64
          type: integer
        description:
          type: string
        name:
          type: string
        parent:
          description: Absent at the root.
          type: string
      required:
        - name
      type: object
    From:
      additionalProperties: false
      properties:
        connection:
          type: string
        items:
          $ref: "#/components/schemas/Items"
          description: Joined to the object's rows, which are then headers.
        object:
          examples:
            - dso:ZSALES
          type: string
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.from.sap.dso"
            - $ref: "#/components/schemas/Options.from.sap.openhub"
            - $ref: "#/components/schemas/Options.from.sap.cube"
            - $ref: "#/components/schemas/Options.from.sap.infoobject"
            - $ref: "#/components/schemas/Options.from.sap.odata"
            - $ref: "#/components/schemas/Options.from.sap.odp"
            - $ref: "#/components/schemas/Options.from.sap.table"
            - $ref: "#/components/schemas/Options.from.sap.function"
            - $ref: "#/components/schemas/Options.from.sap.query"
            - $ref: "#/components/schemas/Options.from.sap.chain"
            - $ref: "#/components/schemas/Options.from.sap.xmla"
            - $ref: "#/components/schemas/Options.from.file.file"
            - $ref: "#/components/schemas/Options.from.s3.file"
            - $ref: "#/components/schemas/Options.from.azblob.file"
            - $ref: "#/components/schemas/Options.from.postgres.table"
            - $ref: "#/components/schemas/Options.from.postgres.query"
            - $ref: "#/components/schemas/Options.from.kafka.topic"
            - $ref: "#/components/schemas/Options.from.snowflake.table"
            - $ref: "#/components/schemas/Options.from.snowflake.query"
            - $ref: "#/components/schemas/Options.from.xmla.xmla"
            - $ref: "#/components/schemas/Options.from.mysql.table"
            - $ref: "#/components/schemas/Options.from.mysql.query"
            - $ref: "#/components/schemas/Options.from.sqlserver.table"
            - $ref: "#/components/schemas/Options.from.sqlserver.query"
            - $ref: "#/components/schemas/Options.from.oracle.table"
            - $ref: "#/components/schemas/Options.from.oracle.query"
            - $ref: "#/components/schemas/Options.from.hana.table"
            - $ref: "#/components/schemas/Options.from.hana.query"
          type: object
      required:
        - connection
        - object
      type: object
    Function:
      additionalProperties: false
      properties:
        exceptions:
          items:
            $ref: "#/components/schemas/Exception"
          type:
            - array
            - "null"
        name:
          type: string
        parameters:
          items:
            $ref: "#/components/schemas/Parameter"
          type:
            - array
            - "null"
        text:
          type: string
      required:
        - name
      type: object
    FunctionDetails:
      additionalProperties: false
      properties:
        interface:
          $ref: "#/components/schemas/Function"
        no_call:
          $ref: "#/components/schemas/Failure"
          description: Why it cannot be called.
        no_commit:
          $ref: "#/components/schemas/Failure"
          description: Why a call cannot be committed.
        schema_formats:
          items:
            $ref: "#/components/schemas/SchemaFormat"
          type:
            - array
            - "null"
        tables:
          description: The returned tables, each of which can be a pipeline's source.
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - interface
        - tables
        - schema_formats
      type: object
    HashStep:
      additionalProperties: false
      properties:
        columns:
          items:
            type: string
          type:
            - array
            - "null"
        key_name:
          description: "Names a key that Spile derives and never shows. Hashes match only under the same name. Default: default."
          type: string
      required:
        - columns
      type: object
    ImportRequest:
      additionalProperties: false
      properties:
        allow_plaintext:
          description: Also import destinations that cross the network unencrypted.
          type: boolean
        content:
          contentEncoding: base64
          description: The file's bytes, up to 512 KiB.
          type: string
          writeOnly: true
        dry_run:
          description: Show what would be made, and make nothing.
          type: boolean
        file_name:
          description: A JCo destination is named after its file.
          examples:
            - sapnwrfc.ini
          maxLength: 1000
          type: string
      required:
        - file_name
        - content
      type: object
    Imported:
      additionalProperties: false
      properties:
        connections:
          items:
            $ref: "#/components/schemas/ImportedConnection"
          type:
            - array
            - "null"
        dry_run:
          type: boolean
      required:
        - dry_run
        - connections
      type: object
    ImportedConnection:
      additionalProperties: false
      properties:
        name:
          type: string
        notes:
          description: What was assumed or left out.
          items:
            type: string
          type:
            - array
            - "null"
        options:
          additionalProperties:
            type: string
          type: object
        secrets:
          description: The names of the secrets that were found.
          items:
            type: string
          type:
            - array
            - "null"
        skipped:
          description: Why no connection is made; absent if one is.
          type: string
        url:
          type: string
      required:
        - name
      type: object
    Items:
      additionalProperties: false
      properties:
        object:
          examples:
            - table:order_items
          type: string
        "on":
          description: "The header's key. Each is a column of both objects, or HEADER_COLUMN = ITEM_COLUMN. Default: the header's own key."
          items:
            type: string
          type:
            - array
            - "null"
        options:
          additionalProperties:
            type: string
          type: object
      required:
        - object
      type: object
    KindCount:
      additionalProperties: false
      properties:
        count:
          format: int64
          type: integer
        kind:
          type: string
        title:
          type: string
      required:
        - kind
        - title
        - count
      type: object
    Kinds:
      additionalProperties: false
      properties:
        schema_formats:
          items:
            $ref: "#/components/schemas/SchemaFormat"
          type:
            - array
            - "null"
        systems:
          items:
            $ref: "#/components/schemas/SystemKind"
          type:
            - array
            - "null"
      required:
        - systems
        - schema_formats
      type: object
    LogLine:
      additionalProperties: false
      properties:
        id:
          description: Rises along the log.
          format: int64
          type: integer
        level:
          enum:
            - debug
            - info
            - warn
            - error
          type: string
        message:
          type: string
        time:
          format: date-time
          type: string
      required:
        - id
        - time
        - level
        - message
      type: object
    MappedField:
      additionalProperties: false
      properties:
        amount:
          enum:
            - business
            - stored
          type: string
        currency:
          description: The column that holds this amount's currency.
          type: string
        description:
          type: string
        info_object:
          type: string
        key:
          type: boolean
        kind:
          enum:
            - text
            - bytes
            - bool
            - int32
            - int64
            - float64
            - decimal
            - decimal-text
            - date
            - time
            - timestamp
          type: string
        masked:
          description: How a masking rule of the connection replaces its values.
          enum:
            - mask
            - hash
          type: string
        matched:
          description: Its column was found by name, not given in the mapping.
          type: boolean
        name:
          type: string
        proposed:
          description: A column that might fill it. It is not used until the mapping names it.
          type: string
        source:
          $ref: "#/components/schemas/FieldSource"
        source_type:
          examples:
            - CURR 13,2
          type: string
        type:
          examples:
            - decimal(16,3)
          type: string
        unit:
          description: The column that holds this quantity's unit.
          type: string
        why:
          description: The reason for the proposal.
          type: string
      required:
        - source
        - name
        - kind
        - type
      type: object
    MappingReview:
      additionalProperties: false
      properties:
        columns:
          description: What the pipeline has after its steps.
          items:
            $ref: "#/components/schemas/Field"
          type:
            - array
            - "null"
        failure:
          $ref: "#/components/schemas/Failure"
          description: Why a run would stop before it reads.
        fields:
          description: Every field of the destination.
          items:
            $ref: "#/components/schemas/MappedField"
          type:
            - array
            - "null"
        preview:
          $ref: "#/components/schemas/Preview"
          description: The first rows as they would be sent, if the fields can be filled.
        unused:
          description: The columns that no field reads.
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - columns
        - fields
      type: object
    MaskStep:
      additionalProperties: false
      properties:
        columns:
          items:
            type: string
          type:
            - array
            - "null"
        keep_last:
          description: Characters left readable at the end, if at least as many are hidden.
          format: int64
          type: integer
      required:
        - columns
      type: object
    Message:
      additionalProperties: false
      properties:
        items:
          format: int64
          type: integer
        key:
          type: string
        xml:
          type: string
      required:
        - key
        - items
        - xml
      type: object
    MessagePreview:
      additionalProperties: false
      properties:
        columns:
          description: What the template can name.
          items:
            type: string
          type:
            - array
            - "null"
        fault:
          $ref: "#/components/schemas/TemplateFault"
        messages:
          items:
            $ref: "#/components/schemas/Message"
          type:
            - array
            - "null"
        notes:
          items:
            type: string
          type:
            - array
            - "null"
      type: object
    MessagePreviewRequest:
      additionalProperties: false
      properties:
        spec:
          $ref: "#/components/schemas/PipelineSpec"
      required:
        - spec
      type: object
    MessageTemplate:
      additionalProperties: false
      properties:
        namespace:
          type: string
        root:
          type: string
        template:
          type: string
      required:
        - root
        - template
      type: object
    MessageTemplates:
      additionalProperties: false
      properties:
        templates:
          items:
            $ref: "#/components/schemas/MessageTemplate"
          type:
            - array
            - "null"
      required:
        - templates
      type: object
    MessageTypes:
      additionalProperties: false
      properties:
        table:
          description: Rows of root, namespace, header fields and item fields, separated by tabs, bars, semicolons or commas.
          type: string
      required:
        - table
      type: object
    NewPipeline:
      additionalProperties: false
      properties:
        name:
          type: string
        spec:
          $ref: "#/components/schemas/PipelineSpec"
      required:
        - name
        - spec
      type: object
    NewPipelines:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/NewPipeline"
          maxItems: 100
          minItems: 1
          type:
            - array
            - "null"
      required:
        - items
      type: object
    NewToken:
      additionalProperties: false
      properties:
        connections:
          additionalProperties:
            type: string
          description: Higher roles on single connections, by their names.
          type: object
        created_at:
          format: date-time
          type: string
        created_by:
          type: string
        expires_at:
          format: date-time
          type: string
        id:
          format: int64
          type: integer
        last_used_at:
          description: To the minute.
          format: date-time
          type: string
        name:
          type: string
        role:
          description: Held on every connection, and for what belongs to none.
          enum:
            - viewer
            - operator
            - editor
            - admin
          type: string
        secret:
          type: string
      required:
        - secret
        - id
        - name
        - created_by
        - created_at
      type: object
    Object:
      additionalProperties: false
      properties:
        class:
          examples:
            - aDSO
          type: string
        connection:
          type: string
        description:
          type: string
        fields:
          items:
            $ref: "#/components/schemas/Field"
          type:
            - array
            - "null"
        kind:
          type: string
        name:
          type: string
        no_data:
          description: Why the object has no rows to read, if it has none.
          type: string
        object:
          examples:
            - dso:ZSALES
          type: string
        path:
          description: From the root of the tree to its folder.
          items:
            $ref: "#/components/schemas/Folder"
          type:
            - array
            - "null"
        properties:
          items:
            $ref: "#/components/schemas/Property"
          type:
            - array
            - "null"
        sections:
          items:
            $ref: "#/components/schemas/Section"
          type:
            - array
            - "null"
      required:
        - properties
        - fields
        - connection
        - object
        - kind
        - name
      type: object
    Option:
      additionalProperties: false
      properties:
        advanced:
          type: boolean
        choices:
          items:
            type: string
          type:
            - array
            - "null"
        default:
          type: string
        help:
          type: string
        label:
          type: string
        max:
          format: int64
          type: integer
        min:
          format: int64
          type: integer
        name:
          type: string
        required:
          type: boolean
        secret:
          description: Stored encrypted and never shown again.
          type: boolean
        type:
          enum:
            - text
            - long-text
            - int
            - bool
            - duration
            - choice
          type: string
      required:
        - name
        - label
        - type
      type: object
    Options.connection.azblob:
      additionalProperties: false
      description: Options of Azure Blob Storage connections. All but secrets can also stand in the URL's query.
      properties:
        authority:
          description: "For an application. Default: https://login.microsoftonline.com."
          title: Sign-in service
          type: string
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        client_id:
          description: For an application, or a managed identity that a user assigned.
          title: Client ID
          type: string
        credentials:
          default: key
          description: The password is the account's key, a SAS token or an application's client secret. instance uses the machine's managed identity.
          enum:
            - key
            - sas
            - application
            - instance
          title: Credentials
          type: string
        endpoint:
          description: "Default: https://ACCOUNT.blob.core.windows.net."
          title: Endpoint
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        tenant_id:
          description: For an application.
          title: Tenant ID
          type: string
      type: object
    Options.connection.file:
      additionalProperties: false
      description: Options of Files connections. All but secrets can also stand in the URL's query.
      type: object
    Options.connection.hana:
      additionalProperties: false
      description: Options of SAP HANA connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        follow_redirects:
          default: "false"
          description: Lets the server send the logon on to another host, as clusters and cloud gateways do. true or false.
          title: Follow redirects
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
      type: object
    Options.connection.kafka:
      additionalProperties: false
      description: Options of Kafka connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        checkpoint_topic:
          default: spile-checkpoints
          description: The compacted topic in which pipelines record what they have committed.
          title: Checkpoint topic
          type: string
        client_cert:
          description: PEM, if the brokers or the registry ask for one.
          title: Client certificate
          type: string
        client_key:
          description: The client certificate's private key, as unencrypted PEM.
          title: Client key
          type: string
          writeOnly: true
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        registry_password:
          description: The registry user's password.
          title: Registry password
          type: string
          writeOnly: true
        registry_url:
          description: "For Avro and Protobuf: a registry with Confluent's API, such as https://registry:8081."
          title: Schema registry
          type: string
        registry_user:
          description: If the registry asks for one.
          title: Registry user
          type: string
        sasl:
          default: SCRAM-SHA-512
          description: The SASL mechanism, if the URL names a user.
          enum:
            - SCRAM-SHA-512
            - SCRAM-SHA-256
            - PLAIN
          title: Logon method
          type: string
        transaction_prefix:
          default: spile-
          description: Each pipeline's transactional.id starts with this.
          title: Transactional id prefix
          type: string
      type: object
    Options.connection.mysql:
      additionalProperties: false
      description: Options of MySQL or MariaDB connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
      type: object
    Options.connection.oracle:
      additionalProperties: false
      description: Options of Oracle connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        follow_redirects:
          default: "false"
          description: Lets the server send the logon on to another host, as clusters and cloud gateways do. true or false.
          title: Follow redirects
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
      type: object
    Options.connection.postgres:
      additionalProperties: false
      description: Options of PostgreSQL connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        max_connections:
          default: "8"
          description: The most connections that one Spile process opens for writing. A run needs one, and more runs wait. Each read has its own. A whole number from 1 to 256.
          title: Connections
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        sslmode:
          default: auto
          description: auto encrypts unless the host is this machine or no encryption is allowed. The last three all verify the certificate and its name.
          enum:
            - auto
            - disable
            - require
            - verify-ca
            - verify-full
          title: Encryption
          type: string
      type: object
    Options.connection.s3:
      additionalProperties: false
      description: Options of S3 connections. All but secrets can also stand in the URL's query.
      properties:
        access_key_id:
          description: The password is its secret access key.
          title: Access key ID
          type: string
        addressing:
          default: auto
          description: Whether requests name the bucket in the path or the host name. auto takes the host name for Amazon S3.
          enum:
            - auto
            - path
            - host
          title: Bucket in
          type: string
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        credentials:
          default: key
          description: instance uses the role of the machine, task or pod that Spile runs on.
          enum:
            - key
            - instance
          title: Credentials
          type: string
        endpoint:
          description: "Such as https://s3.example:9000. Default: Amazon S3."
          title: Endpoint
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        region:
          description: "Such as eu-central-1. Default: the store is asked."
          title: Region
          type: string
        session_token:
          description: For a temporary access key.
          title: Session token
          type: string
          writeOnly: true
      type: object
    Options.connection.sap:
      additionalProperties: false
      description: Options of SAP connections. All but secrets can also stand in the URL's query.
      properties:
        allow_write:
          default: "false"
          description: Lets Spile change SAP, such as by committing a call, starting a process chain or raising an event. true or false.
          title: Allow writing to SAP
          type: string
        allowed_functions:
          description: Names or patterns, such as BAPI_*_GETLIST, STFC_*. A function that commits by itself writes whenever it is called, so list only those you know.
          title: Functions that may be called
          type: string
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        call_timeout:
          default: 15m
          description: A call that is not over by then is ended. A duration such as 90s or 10m.
          title: Time limit per call
          type: string
        client:
          description: The three digits of the SAP client. Needed here or in the URL.
          title: Client
          type: string
        client_cert:
          description: "For HTTPS: the PEM certificate to log on with, followed by its chain. The password may then stay empty."
          title: Client certificate
          type: string
          writeOnly: true
        client_key:
          description: The certificate's private key, as PEM text that is not encrypted.
          title: Client key
          type: string
          writeOnly: true
        gateway:
          description: "Where the program id is registered, such as bw.example:3300. Default: the host of a sap:// URL."
          title: Gateway
          type: string
        group:
          description: "For native RFC: a group such as PUBLIC. The URL then names the message server and its port."
          title: Logon group
          type: string
        http_url:
          description: "For native RFC: where the same system serves HTTP, such as https://host:44300."
          title: Web address
          type: string
        language:
          default: EN
          description: The language of descriptions and messages.
          title: Language
          type: string
        load_group:
          description: Connections to one host share the calls at a time. Give those that reach one system through different hosts the same name here.
          title: Share calls with
          type: string
        max_calls:
          default: "4"
          description: The most bulk calls at a time across all workers. Each takes an SAP work process. One more is kept for previews. A whole number from 1 to 64.
          title: Calls at a time
          type: string
        oauth_client_id:
          description: The client's id.
          title: OAuth client
          type: string
        oauth_client_secret:
          description: The client's secret.
          title: OAuth secret
          type: string
          writeOnly: true
        oauth_scope:
          description: The scopes to ask for, separated by blanks.
          title: OAuth scopes
          type: string
        oauth_token_url:
          description: "For OData: where access tokens are issued for client credentials. The password may then stay empty."
          title: OAuth token URL
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        program_id:
          description: Registers Spile under this id at the gateway, so that Open Hub can notify it and process chains can start pipelines.
          title: Program id
          type: string
        record:
          description: A folder that gets every function call as JSON, business data included, for sap+replay:///folder. On a server it is inside the files root.
          title: Record calls in
          type: string
        saprouter:
          description: "For native RFC and a program id: the route to the system, such as /H/router/S/3299."
          title: SAProuter
          type: string
        saprouter_password:
          description: "For native RFC: the router's password. With several routers, give one for each, separated by /."
          title: SAProuter password
          type: string
          writeOnly: true
        server_name:
          description: "For native RFC through a tunnel: the application server's host name inside SAP's network."
          title: Server name
          type: string
        snc_my_name:
          description: "For sap+sdk: which of this machine's SNC identities to use."
          title: Own SNC name
          type: string
        snc_partner_name:
          description: "For sap+sdk: switches SNC on, as in p:CN=PRD, O=Corp. Without a password, the logon is single sign-on."
          title: SNC name of the system
          type: string
        snc_qop:
          description: "For sap+sdk: 1 authentication, 2 integrity, 3 privacy, 8 the system's default, or 9 its maximum. Left empty, it is 9."
          title: SNC protection
          type: string
        sso_ticket:
          description: "For sap+sdk: a MYSAPSSO2 ticket, in place of a password."
          title: Logon ticket
          type: string
          writeOnly: true
        system_id:
          description: "For sap+sdk with a logon group: finds the message server's port if the URL gives none."
          title: System ID
          type: string
        trace:
          default: "false"
          description: "For native RFC: logs names and lengths of all traffic, for a bug report. No password or value is logged. true or false."
          title: Trace
          type: string
        x509_cert:
          description: "For sap+sdk with SNC: the user's X.509 certificate in base64, in place of a password."
          title: Logon certificate
          type: string
          writeOnly: true
      type: object
    Options.connection.snowflake:
      additionalProperties: false
      description: Options of Snowflake connections. All but secrets can also stand in the URL's query.
      properties:
        account:
          description: The account identifier, if the URL's host does not start with it.
          title: Account
          type: string
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
        private_key:
          description: The PEM text of the user's RSA key, for a key-pair logon. If it is encrypted, the password is its passphrase.
          title: Private key
          type: string
          writeOnly: true
        role:
          description: Owns the tables that Spile creates. Empty means the user's default.
          title: Role
          type: string
        table_prefix:
          description: Goes before the name of every table, such as SAP_.
          title: Table prefix
          type: string
        warehouse:
          description: Runs the loads. Empty means the user's default.
          title: Warehouse
          type: string
      type: object
    Options.connection.sqlserver:
      additionalProperties: false
      description: Options of SQL Server connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        follow_redirects:
          default: "false"
          description: Lets the server send the logon on to another host, as clusters and cloud gateways do. true or false.
          title: Follow redirects
          type: string
        lock_rows:
          default: "false"
          description: In a database without snapshots, keeps writers waiting until a read has ended. Without it such a read is refused. true or false.
          title: Lock rows
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
      type: object
    Options.connection.xmla:
      additionalProperties: false
      description: Options of OLAP (XMLA) connections. All but secrets can also stand in the URL's query.
      properties:
        ca_cert:
          description: PEM certificates to trust beside the machine's.
          title: Private CA
          type: string
        call_timeout:
          default: 15m
          description: A request that is not over by then is ended. A duration such as 90s or 10m.
          title: Time limit per request
          type: string
        data_source:
          description: The data source's name, for a server that has several, as Mondrian can.
          title: Data source
          type: string
        plaintext:
          default: "false"
          description: Lets the password and the data cross the network unencrypted. true or false.
          title: Allow no encryption
          type: string
      type: object
    Options.from.azblob.file:
      additionalProperties: false
      description: Options for reading Files.
      properties:
        date_order:
          description: Needed only if the file does not show what 01/02/2026 means.
          enum:
            - dmy
            - mdy
          title: Order in dates
          type: string
        decimal:
          description: Needed only if the file does not show what 1.234 means.
          enum:
            - point
            - comma
          title: Decimal mark
          type: string
        encoding:
          default: utf-8
          description: Such as windows-1252, utf-16le or shift_jis. A byte order mark overrides it.
          title: Encoding
          type: string
        first_year:
          description: With 1950, the year 49 is 2049 and 50 is 1950. A whole number from 1800 to 2100.
          title: Two-digit years start at
          type: string
        format:
          description: "Default: by the name's ending."
          enum:
            - csv
            - xlsx
            - parquet
            - jsonl
          title: Format
          type: string
        header_row:
          description: "0 if the columns have no names. Default: found below any title. A whole number from 0 to 1048576."
          title: Line of the header
          type: string
        separator:
          description: "Default: as a first line such as sep=; says, or else the one that splits the first rows evenly."
          enum:
            - tab
            - semicolon
            - pipe
            - comma
            - none
          title: Separator
          type: string
        sheet:
          description: Needed if a workbook has several that are filled.
          title: Sheet
          type: string
        totals:
          description: "What becomes of rows that look like them. Default: a total that adds up is left out, and any other stops the read."
          enum:
            - skip
            - keep
          title: Totals and remarks
          type: string
        types:
          description: "Such as AMOUNT: decimal(15,2); DAY: date. Also text, int32, int64, float64, bool, time, timestamp and bytes. Default: by the values."
          title: Column types
          type: string
      type: object
    Options.from.file.file:
      additionalProperties: false
      description: Options for reading Files.
      properties:
        date_order:
          description: Needed only if the file does not show what 01/02/2026 means.
          enum:
            - dmy
            - mdy
          title: Order in dates
          type: string
        decimal:
          description: Needed only if the file does not show what 1.234 means.
          enum:
            - point
            - comma
          title: Decimal mark
          type: string
        encoding:
          default: utf-8
          description: Such as windows-1252, utf-16le or shift_jis. A byte order mark overrides it.
          title: Encoding
          type: string
        first_year:
          description: With 1950, the year 49 is 2049 and 50 is 1950. A whole number from 1800 to 2100.
          title: Two-digit years start at
          type: string
        format:
          description: "Default: by the name's ending."
          enum:
            - csv
            - xlsx
            - parquet
            - jsonl
          title: Format
          type: string
        header_row:
          description: "0 if the columns have no names. Default: found below any title. A whole number from 0 to 1048576."
          title: Line of the header
          type: string
        separator:
          description: "Default: as a first line such as sep=; says, or else the one that splits the first rows evenly."
          enum:
            - tab
            - semicolon
            - pipe
            - comma
            - none
          title: Separator
          type: string
        sheet:
          description: Needed if a workbook has several that are filled.
          title: Sheet
          type: string
        totals:
          description: "What becomes of rows that look like them. Default: a total that adds up is left out, and any other stops the read."
          enum:
            - skip
            - keep
          title: Totals and remarks
          type: string
        types:
          description: "Such as AMOUNT: decimal(15,2); DAY: date. Also text, int32, int64, float64, bool, time, timestamp and bytes. Default: by the values."
          title: Column types
          type: string
      type: object
    Options.from.hana.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.hana.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.kafka.topic:
      additionalProperties: false
      description: Options for reading Topics.
      properties:
        batch_rows:
          default: "10000"
          description: A delta commits after this many. A continuous pipeline starts as soon as they are there. A whole number from 1 to 10000000.
          title: Records per batch
          type: string
        batch_wait:
          default: 10s
          description: A continuous pipeline takes a smaller batch this long after its last run. A duration such as 90s or 10m.
          title: Longest wait
          type: string
        metadata:
          default: "false"
          description: As the columns _partition, _offset and _time. true or false.
          title: Add partition, offset and time
          type: string
        types:
          description: "Such as AMOUNT: decimal(15,2); DAY: date. Also text, int32, int64, float64, bool, time, timestamp and bytes. Default: by the values."
          title: Column types
          type: string
      type: object
    Options.from.mysql.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.mysql.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.oracle.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.oracle.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.postgres.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.postgres.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.s3.file:
      additionalProperties: false
      description: Options for reading Files.
      properties:
        date_order:
          description: Needed only if the file does not show what 01/02/2026 means.
          enum:
            - dmy
            - mdy
          title: Order in dates
          type: string
        decimal:
          description: Needed only if the file does not show what 1.234 means.
          enum:
            - point
            - comma
          title: Decimal mark
          type: string
        encoding:
          default: utf-8
          description: Such as windows-1252, utf-16le or shift_jis. A byte order mark overrides it.
          title: Encoding
          type: string
        first_year:
          description: With 1950, the year 49 is 2049 and 50 is 1950. A whole number from 1800 to 2100.
          title: Two-digit years start at
          type: string
        format:
          description: "Default: by the name's ending."
          enum:
            - csv
            - xlsx
            - parquet
            - jsonl
          title: Format
          type: string
        header_row:
          description: "0 if the columns have no names. Default: found below any title. A whole number from 0 to 1048576."
          title: Line of the header
          type: string
        separator:
          description: "Default: as a first line such as sep=; says, or else the one that splits the first rows evenly."
          enum:
            - tab
            - semicolon
            - pipe
            - comma
            - none
          title: Separator
          type: string
        sheet:
          description: Needed if a workbook has several that are filled.
          title: Sheet
          type: string
        totals:
          description: "What becomes of rows that look like them. Default: a total that adds up is left out, and any other stops the read."
          enum:
            - skip
            - keep
          title: Totals and remarks
          type: string
        types:
          description: "Such as AMOUNT: decimal(15,2); DAY: date. Also text, int32, int64, float64, bool, time, timestamp and bytes. Default: by the values."
          title: Column types
          type: string
      type: object
    Options.from.sap.chain:
      additionalProperties: false
      description: Options for reading Process chains.
      type: object
    Options.from.sap.cube:
      additionalProperties: false
      description: Options for reading InfoCubes.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.dso:
      additionalProperties: false
      description: Options for reading DataStore objects.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        part_rows:
          default: "2000000"
          description: The first load of a delta is committed in parts of about this size, and resumes after the last. A whole number from 1 to 1000000000.
          title: Rows per commit of a first load
          type: string
        route:
          default: auto
          description: BW's own function needs no right to read tables, and is slower. With auto it is used if SAP refuses the table.
          enum:
            - auto
            - table
            - function
          title: Read through
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.function:
      additionalProperties: false
      description: Options for reading Functions.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        parameters:
          description: "A JSON object, such as {\"OBJVERS\": \"A\"}. It is stored as it is, so put no secret in it."
          title: Parameters
          type: string
        part_rows:
          default: "2000000"
          description: The first load of a delta is committed in parts of about this size, and resumes after the last. A whole number from 1 to 1000000000.
          title: Rows per commit of a first load
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        table:
          description: The returned table to read. Needed if there are several besides the messages.
          title: Table
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.infoobject:
      additionalProperties: false
      description: Options for reading InfoObjects.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        data:
          description: By default the attributes, or the texts if it has no attributes.
          enum:
            - attributes
            - texts
          title: Master data
          type: string
        key_date:
          description: A day such as 2026-12-31, or today, for the values that are valid then. By default, every period is a row.
          title: Key date
          type: string
        language:
          description: Such as EN. By default, all.
          title: Language of the texts
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        part_rows:
          default: "2000000"
          description: The first load of a delta is committed in parts of about this size, and resumes after the last. A whole number from 1 to 1000000000.
          title: Rows per commit of a first load
          type: string
        route:
          default: auto
          description: BW's own function needs no right to read tables, and is slower. With auto it is used if SAP refuses the table.
          enum:
            - auto
            - table
            - function
          title: Read through
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.odata:
      additionalProperties: false
      description: Options for reading OData entity sets.
      properties:
        count:
          default: "true"
          description: The service's count shows whether it kept rows back. Switch it off only if it is wrong or too slow. true or false.
          title: Ask for a count
          type: string
        format:
          default: json
          description: For V2. Atom is slower, but keeps time stamps below the millisecond.
          enum:
            - json
            - atom
          title: Format
          type: string
        page_rows:
          default: "5000"
          description: Lower it if SAP runs out of memory or time. A whole number from 2 to 100000.
          title: Rows per request
          type: string
      type: object
    Options.from.sap.odp:
      additionalProperties: false
      description: Options for reading ODP extractors.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        currency_decimals:
          description: "In place of table TCURX: the currencies that do not have two decimals, such as JPY=0, KWD=3, or standard if there are none."
          title: Decimals of currencies
          type: string
        format:
          default: json
          description: For V2. Atom is slower, but keeps time stamps below the millisecond.
          enum:
            - json
            - atom
          title: Format
          type: string
        measures:
          description: "For additive deltas: the numbers to sum besides those that SAP marks as measures, or none."
          title: Measures
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per page
          type: string
        retention:
          default: 24h
          description: How long SAP keeps changes once they were fetched, as set in ODQMON. A failed run must be repeated within it. A duration such as 90s or 10m.
          title: Retention in SAP
          type: string
        termination_wait:
          default: 10m
          description: How long a new initial load waits for SAP to remove the old subscription. A duration such as 90s or 10m.
          title: Wait for termination
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.openhub:
      additionalProperties: false
      description: Options for reading Open Hub destinations.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        lock_wait:
          default: 1m
          description: After this the attempt ends, and the run is tried again later. A duration such as 90s or 10m.
          title: Wait for a locked request
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        read_with:
          default: auto
          description: The table reader, or the Open Hub API. With auto, the API serves only where the SAP user may not read the destination's table.
          enum:
            - auto
            - table
            - api
          title: Read with
          type: string
        report_status:
          default: "true"
          description: For third-party destinations. Switch it off if another tool or pipeline answers BW. true or false.
          title: Report the status to BW
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        skip_requests:
          description: The numbers of requests that are red, overwritten or deleted, and whose rows you have dealt with.
          title: Requests to go on without
          type: string
        trust_end_time:
          default: "false"
          description: For a system that lists a third-party request as running until it has its status, and gives it an end time only once all rows are written. true or false.
          title: Trust a request's end time
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.query:
      additionalProperties: false
      description: Options for reading SAP Queries.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        part_rows:
          default: "2000000"
          description: The first load of a delta is committed in parts of about this size, and resumes after the last. A whole number from 1 to 1000000000.
          title: Rows per commit of a first load
          type: string
        selection:
          description: "Values for the selection screen as JSON, in SAP's internal form: {\"CARRID\": [{\"low\": \"LH\"}]}. A range can also have sign, option and high."
          title: Selection
          type: string
        sends_stored_amounts:
          default: "false"
          description: Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run. true or false.
          title: It sends stored amounts
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
        variant:
          description: A saved variant of the selection screen.
          title: Variant
          type: string
      type: object
    Options.from.sap.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        currency:
          description: The column that holds the currency of amounts for which SAP names none. For single amounts, list pairs such as DMBTR=HWAER, WRBTR=WAERS.
          title: Currency column
          type: string
        page_rows:
          description: By default it follows from the row's width. Lower it if SAP runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        part_rows:
          default: "2000000"
          description: The first load of a delta is committed in parts of about this size, and resumes after the last. A whole number from 1 to 1000000000.
          title: Rows per commit of a first load
          type: string
        unknown_currency:
          default: refuse
          description: With standard, they get SAP's standard two decimals, which is wrong for currencies such as JPY.
          enum:
            - refuse
            - standard
          title: Amounts without a currency
          type: string
      type: object
    Options.from.sap.xmla:
      additionalProperties: false
      description: Options for reading OLAP cubes and queries.
      properties:
        check_totals:
          default: "true"
          description: Fails unless each summed measure adds up to the cube's own total. true or false.
          title: Check totals
          type: string
        dimensions:
          description: "The dimensions to break the cube down by, separated by commas. The server aggregates over the others. Default: all."
          title: Dimensions
          type: string
        measures:
          description: "The measures to read, separated by commas. Default: all."
          title: Measures
          type: string
        members:
          default: key
          description: Captions read better, but two members can share one.
          enum:
            - key
            - caption
          title: Show members by
          type: string
        page_rows:
          default: "10000"
          description: What a page should hold. Lower it if the server runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per request
          type: string
        variables:
          description: "Values for a query's variables, one to a line: ZYEAR = 2026, or ZDAY = 20260101..20260131."
          title: Variables
          type: string
      type: object
    Options.from.snowflake.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.snowflake.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.sqlserver.query:
      additionalProperties: false
      description: Options for reading Queries.
      properties:
        sql:
          description: One SELECT statement, in the database's own SQL.
          title: SQL
          type: string
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.sqlserver.table:
      additionalProperties: false
      description: Options for reading Tables and views.
      properties:
        timeout:
          default: 15m
          description: How long the database may take for the first row, or the next one, before the read ends as stalled. A duration such as 90s or 10m.
          title: Timeout
          type: string
      type: object
    Options.from.xmla.xmla:
      additionalProperties: false
      description: Options for reading OLAP cubes.
      properties:
        check_totals:
          default: "true"
          description: Fails unless each summed measure adds up to the cube's own total. true or false.
          title: Check totals
          type: string
        dimensions:
          description: "The dimensions to break the cube down by, separated by commas. The server aggregates over the others. Default: all."
          title: Dimensions
          type: string
        measures:
          description: "The measures to read, separated by commas. Default: all."
          title: Measures
          type: string
        members:
          default: key
          description: Captions read better, but two members can share one.
          enum:
            - key
            - caption
          title: Show members by
          type: string
        page_rows:
          default: "10000"
          description: What a page should hold. Lower it if the server runs out of memory or time. A whole number from 1 to 100000.
          title: Rows per request
          type: string
      type: object
    Options.to.azblob.file:
      additionalProperties: false
      description: Options for writing Files.
      properties:
        format:
          description: "Default: by the name's ending."
          enum:
            - parquet
            - csv
            - jsonl
            - avro
            - arrow
            - spreadsheet
            - asxml
          title: Format
          type: string
        gradual_replace:
          default: "false"
          description: Only for readers that follow the manifest. Others would find old and new rows together until the old files are deleted. true or false.
          title: Replace a folder file by file
          type: string
        max_file_mb:
          description: "Start a new file at about this size. Default: no limit. A whole number from 1 to 1048576."
          title: File size in MB
          type: string
        partition_by:
          description: "Columns whose values become folders, separated by commas. A date can be cut short: BUDAT:year, BUDAT:month or BUDAT:day."
          title: Partition by
          type: string
        time_zone:
          default: UTC
          description: For {date}, {time} and the like in the name, such as Europe/Berlin.
          title: Time zone
          type: string
      type: object
    Options.to.file.file:
      additionalProperties: false
      description: Options for writing Files.
      properties:
        format:
          description: "Default: by the name's ending."
          enum:
            - parquet
            - csv
            - jsonl
            - avro
            - arrow
            - spreadsheet
            - asxml
          title: Format
          type: string
        max_file_mb:
          description: "Start a new file at about this size. Default: no limit. A whole number from 1 to 1048576."
          title: File size in MB
          type: string
        partition_by:
          description: "Columns whose values become folders, separated by commas. A date can be cut short: BUDAT:year, BUDAT:month or BUDAT:day."
          title: Partition by
          type: string
        time_zone:
          default: UTC
          description: For {date}, {time} and the like in the name, such as Europe/Berlin.
          title: Time zone
          type: string
      type: object
    Options.to.kafka.topic:
      additionalProperties: false
      description: Options for writing Topics.
      properties:
        format:
          default: json
          description: Of keys and values. Avro and Protobuf need a schema registry on the connection.
          enum:
            - json
            - avro
            - protobuf
            - connect
            - debezium
          title: Format
          type: string
        give_up_load:
          description: The name of a partly published load whose spool is lost, as the failed run gives it. Its rows are read and published again.
          title: Give up a load
          type: string
        partitions:
          description: "For a topic that does not exist yet. Default: the brokers' setting. A whole number from 1 to 10000."
          title: Partitions
          type: string
        transaction_mb:
          default: "64"
          description: A larger load is published in several transactions, and consumers see it arrive in parts. A whole number from 1 to 4096.
          title: Transaction size in MB
          type: string
      type: object
    Options.to.postgres.table:
      additionalProperties: false
      description: Options for writing Tables.
      type: object
    Options.to.s3.file:
      additionalProperties: false
      description: Options for writing Files.
      properties:
        format:
          description: "Default: by the name's ending."
          enum:
            - parquet
            - csv
            - jsonl
            - avro
            - arrow
            - spreadsheet
            - asxml
          title: Format
          type: string
        gradual_replace:
          default: "false"
          description: Only for readers that follow the manifest. Others would find old and new rows together until the old files are deleted. true or false.
          title: Replace a folder file by file
          type: string
        max_file_mb:
          description: "Start a new file at about this size. Default: no limit. A whole number from 1 to 1048576."
          title: File size in MB
          type: string
        partition_by:
          description: "Columns whose values become folders, separated by commas. A date can be cut short: BUDAT:year, BUDAT:month or BUDAT:day."
          title: Partition by
          type: string
        time_zone:
          default: UTC
          description: For {date}, {time} and the like in the name, such as Europe/Berlin.
          title: Time zone
          type: string
      type: object
    Options.to.sap.datasource:
      additionalProperties: false
      description: Options for writing Web Service DataSources.
      properties:
        amounts:
          default: stored
          description: stored takes 100 JPY as 1.00, and business as 100. Choose business if the DataSource gives its amounts the format External.
          enum:
            - stored
            - business
          title: Amounts that it takes
          type: string
        batch_rows:
          default: "1000"
          description: Over native RFC a call also stays below 200 KB. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        deletes:
          default: send
          description: send fails the run where the destination cannot take a delete.
          enum:
            - send
            - skip
          title: Deletes of a delta
          type: string
        function:
          description: As the DataSource's tab Extraction shows it. Needed unless it is /BIC/CQ<name>00001000 or /BIC/QI6A<name>_RFC.
          title: Generated function
          type: string
        internal_fields:
          description: Fields with a conversion routine other than ALPHA, separated by commas, whose values are already as SAP stores them.
          title: Fields given in internal form
          type: string
      type: object
    Options.to.sap.dso:
      additionalProperties: false
      description: Options for writing aDSO, by its write interface.
      properties:
        activation_timeout:
          default: 2h
          description: After that the pipeline pauses, and the chain goes on. A duration such as 90s or 10m.
          title: Longest wait for the chain
          type: string
        amounts:
          default: stored
          description: stored takes 100 JPY as 1.00, and business as 100. Choose business only if reading back shows that this system shifts amounts itself.
          enum:
            - stored
            - business
          title: Amounts that it takes
          type: string
        batch_rows:
          default: "50000"
          description: A request also stays below 16 MB. A whole number from 1 to 1000000.
          title: Rows per request
          type: string
        chain:
          description: The process chain that activates the aDSO. It is started after each load, and needed unless the rows count without activation.
          title: Activating chain
          type: string
        internal_fields:
          description: Fields with a conversion routine other than ALPHA, separated by commas, whose values are already as SAP stores them.
          title: Fields given in internal form
          type: string
      type: object
    Options.to.sap.function:
      additionalProperties: false
      description: Options for writing Function or BAPI.
      properties:
        amounts:
          description: stored takes 100 JPY as 1.00, and business as 100. It concerns fields of type CURR, and is needed for a BAPI that has one. Other functions take stored amounts.
          enum:
            - stored
            - business
          title: Amounts that it takes
          type: string
        batch_rows:
          description: Set it if each row stands for itself. Without it all rows go in one call, as the lines of a document must. Over native RFC a call also stays below 200 KB. A whole number from 1 to 100000.
          title: Rows per call
          type: string
        commit:
          default: separate
          description: separate calls BAPI_TRANSACTION_COMMIT after each call, and needs native RFC. Choose self only for a function that commits by itself.
          enum:
            - separate
            - self
          title: Commit
          type: string
        deletes:
          default: send
          description: send fails the run where the destination cannot take a delete.
          enum:
            - send
            - skip
          title: Deletes of a delta
          type: string
        internal_fields:
          description: Fields with a conversion routine other than ALPHA, separated by commas, whose values are already as SAP stores them.
          title: Fields given in internal form
          type: string
        parameters:
          description: The other parameters of every call, as a JSON object. It is stored as it is, so put no secret in it.
          title: Parameters
          type: string
        table:
          description: The table parameter that takes the rows. Needed if there are several besides the messages.
          title: Table
          type: string
      type: object
    Options.to.sap.xi:
      additionalProperties: false
      description: Options for writing XI/PI interfaces.
      properties:
        agency:
          description: Who issued the party's name, if not XI.
          title: Agency
          type: string
        group_by:
          description: The columns that identify a header, separated by commas. With an items object, the default is the header's key.
          title: One message per
          type: string
        header_columns:
          description: "Without a template: the columns that belong to the header, beside its key. With an items object, the default is that the header's columns do."
          title: Header columns in asXML
          type: string
        namespace:
          description: Of the sender's interface.
          title: Namespace
          type: string
        party:
          description: If the service belongs to one.
          title: Sender party
          type: string
        qos:
          default: EO
          description: EO is exactly once, and EOIO also in order. BE waits for the receiver's answer, and knows no repeat.
          enum:
            - EO
            - EOIO
            - BE
          title: Quality of service
          type: string
        queue:
          description: "For EOIO: up to 16 capital letters, digits, - and _."
          title: Queue
          type: string
        scheme:
          description: The kind of the party's name, if not XIParty.
          title: Scheme
          type: string
        service:
          description: The business system or component that sends.
          title: Sender service
          type: string
        template:
          description: A Simple Transformation with the roots HEADER and ITEMS. Without one, messages are plain asXML.
          title: Template
          type: string
      type: object
    Options.to.snowflake.table:
      additionalProperties: false
      description: Options for writing Tables.
      type: object
    Overview:
      additionalProperties: false
      properties:
        active:
          description: Running and queued runs.
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        days:
          description: The last 14 days in UTC, the oldest first.
          items:
            $ref: "#/components/schemas/Day"
          type:
            - array
            - "null"
        failed:
          description: Failed runs that no later run of their pipeline has followed.
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        fresh:
          description: How many of them are fresh.
          format: int64
          type: integer
        pipelines:
          description: How many there are.
          format: int64
          type: integer
        recent:
          description: The newest runs.
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        systems:
          items:
            $ref: "#/components/schemas/SystemState"
          type:
            - array
            - "null"
        upcoming:
          description: The pipelines that run next.
          items:
            $ref: "#/components/schemas/PipelineStanding"
          type:
            - array
            - "null"
        watch:
          description: Pipelines that are late, or whose changes are about to expire.
          items:
            $ref: "#/components/schemas/PipelineStanding"
          type:
            - array
            - "null"
      required:
        - systems
        - pipelines
        - fresh
        - watch
        - upcoming
        - active
        - failed
        - recent
        - days
      type: object
    PageAuditEntry:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/AuditEntry"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PageConnection:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Connection"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PageEntry:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Entry"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PageLogLine:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/LogLine"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PagePipeline:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Pipeline"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PagePipelineVersion:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/PipelineVersion"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PageRun:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Run"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    PageToken:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Token"
          type:
            - array
            - "null"
        next:
          description: The cursor of the following page; absent on the last.
          type: string
      required:
        - items
      type: object
    Parameter:
      additionalProperties: false
      properties:
        default:
          description: ABAP source text, such as SY-LANGU. SAP applies it to a parameter that is left out.
          type: string
        direction:
          description: Seen from the function.
          enum:
            - import
            - export
            - changing
            - tables
          type: string
        name:
          type: string
        optional:
          type: boolean
        text:
          type: string
        type:
          $ref: "#/components/schemas/ABAPType"
      required:
        - name
        - direction
        - type
      type: object
    Pipeline:
      additionalProperties: false
      properties:
        blackout:
          description: A blackout window puts off the next run.
          type: boolean
        checkpoint:
          $ref: "#/components/schemas/Checkpoint"
          description: The last commit of a delta pipeline.
        created_at:
          format: date-time
          type: string
        expiring:
          description: The source may soon delete changes that the pipeline has not read.
          type: boolean
        health:
          description: Only a scheduled pipeline can be fresh or late.
          enum:
            - fresh
            - late
            - failing
          type: string
        last_run:
          $ref: "#/components/schemas/Run"
        name:
          type: string
        next_run_at:
          description: When its schedule starts it next, blackouts considered. In the past while that run is held up.
          format: date-time
          type: string
        paused:
          description: Why it must not run until a person resumes it; absent otherwise.
          type: string
        paused_by:
          $ref: "#/components/schemas/Failure"
          description: The failure behind the pause.
        revision:
          description: Rises with each change.
          format: int64
          type: integer
        spec:
          $ref: "#/components/schemas/PipelineSpec"
        subscriber:
          description: The name of its subscription in the source, if it needs one. Lists leave it out.
          type: string
        updated_at:
          format: date-time
          type: string
      required:
        - name
        - spec
        - revision
        - created_at
        - updated_at
      type: object
    PipelineInput:
      additionalProperties: false
      properties:
        revision:
          description: The revision that this change is based on. Left out, the pipeline must be new.
          format: int64
          minimum: 0
          type: integer
        spec:
          $ref: "#/components/schemas/PipelineSpec"
      required:
        - spec
      type: object
    PipelinePreviewRequest:
      additionalProperties: false
      properties:
        limit:
          description: "Default: 50."
          format: int64
          maximum: 1000
          minimum: 1
          type: integer
        spec:
          $ref: "#/components/schemas/PipelineSpec"
      required:
        - spec
      type: object
    PipelineSpec:
      additionalProperties: false
      properties:
        after:
          description: The same, once the load has committed.
          items:
            $ref: "#/components/schemas/Action"
          type:
            - array
            - "null"
        amounts:
          description: "Default: business."
          enum:
            - business
            - stored
          type: string
        bad_values:
          description: "Default: fail."
          enum:
            - fail
            - reject
          type: string
        before:
          description: Chains to start and events to raise before the load, in order.
          items:
            $ref: "#/components/schemas/Action"
          type:
            - array
            - "null"
        columns:
          description: "Default: all."
          items:
            type: string
          type:
            - array
            - "null"
        delta:
          $ref: "#/components/schemas/Delta"
          description: "How mode delta finds changes. Default: the object reports its own."
        from:
          $ref: "#/components/schemas/From"
        images:
          description: "What a change holds: the new row (default), or differences to sum."
          enum:
            - after
            - additive
          type: string
        key:
          description: "Default: the object's own key."
          items:
            type: string
          type:
            - array
            - "null"
        mode:
          description: "Default: full."
          enum:
            - full
            - delta
          type: string
        schedule:
          description: A cron expression, an interval such as 'every 15m', 'after PIPELINE', or 'continuous' for a topic or an Open Hub destination.
          examples:
            - "*/15 * * * *"
          type: string
        schedule_off:
          description: Keep the schedule, but start no runs.
          type: boolean
        startable_by:
          description: "The SAP connection whose system may start the pipeline and ask for its result. Default: none."
          type: string
        steps:
          description: Applied in order, after columns and where.
          items:
            $ref: "#/components/schemas/Step"
          type:
            - array
            - "null"
        time_zone:
          description: "Of a cron expression. Default: UTC."
          examples:
            - Europe/Berlin
          type: string
        to:
          $ref: "#/components/schemas/To"
        where:
          type: string
      required:
        - from
        - to
      type: object
    PipelineStanding:
      additionalProperties: false
      properties:
        blackout:
          description: A blackout window puts off the next run.
          type: boolean
        checkpoint:
          $ref: "#/components/schemas/Checkpoint"
          description: The last commit of a delta pipeline.
        expiring:
          description: The source may soon delete changes that the pipeline has not read.
          type: boolean
        health:
          description: Only a scheduled pipeline can be fresh or late.
          enum:
            - fresh
            - late
            - failing
          type: string
        name:
          type: string
        next_run_at:
          description: When its schedule starts it next, blackouts considered. In the past while that run is held up.
          format: date-time
          type: string
      required:
        - name
      type: object
    PipelineVersion:
      additionalProperties: false
      properties:
        differences:
          description: From the version before, or from nothing for the oldest.
          items:
            $ref: "#/components/schemas/Difference"
          type:
            - array
            - "null"
        revision:
          format: int64
          type: integer
        saved_at:
          format: date-time
          type: string
        saved_by:
          description: Empty if that is not known.
          type: string
        spec:
          $ref: "#/components/schemas/PipelineSpec"
          description: Absent if it uses a connection on which the caller is no operator.
      required:
        - revision
        - saved_by
        - saved_at
      type: object
    Preview:
      additionalProperties: false
      properties:
        faults:
          items:
            $ref: "#/components/schemas/CellFault"
          type:
            - array
            - "null"
        fields:
          items:
            $ref: "#/components/schemas/Field"
          type:
            - array
            - "null"
        notes:
          items:
            type: string
          type:
            - array
            - "null"
        profile:
          description: One for each field. It covers the rows of this preview only.
          items:
            $ref: "#/components/schemas/ColumnProfile"
          type:
            - array
            - "null"
        rows:
          description: Every value as text, or null.
          items:
            items:
              type:
                - string
                - "null"
            type:
              - array
              - "null"
          type:
            - array
            - "null"
      required:
        - fields
        - rows
      type: object
    PreviewRequest:
      additionalProperties: false
      properties:
        amounts:
          description: "Default: business."
          enum:
            - business
            - stored
          type: string
        columns:
          description: "Default: all."
          items:
            type: string
          type:
            - array
            - "null"
        connection:
          type: string
        items:
          $ref: "#/components/schemas/Items"
          description: Joined to the object's rows, which are then headers.
        limit:
          description: "Default: 50."
          format: int64
          maximum: 1000
          minimum: 1
          type: integer
        object:
          examples:
            - dso:ZSALES
          type: string
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.from.sap.dso"
            - $ref: "#/components/schemas/Options.from.sap.openhub"
            - $ref: "#/components/schemas/Options.from.sap.cube"
            - $ref: "#/components/schemas/Options.from.sap.infoobject"
            - $ref: "#/components/schemas/Options.from.sap.odata"
            - $ref: "#/components/schemas/Options.from.sap.odp"
            - $ref: "#/components/schemas/Options.from.sap.table"
            - $ref: "#/components/schemas/Options.from.sap.function"
            - $ref: "#/components/schemas/Options.from.sap.query"
            - $ref: "#/components/schemas/Options.from.sap.chain"
            - $ref: "#/components/schemas/Options.from.sap.xmla"
            - $ref: "#/components/schemas/Options.from.file.file"
            - $ref: "#/components/schemas/Options.from.s3.file"
            - $ref: "#/components/schemas/Options.from.azblob.file"
            - $ref: "#/components/schemas/Options.from.postgres.table"
            - $ref: "#/components/schemas/Options.from.postgres.query"
            - $ref: "#/components/schemas/Options.from.kafka.topic"
            - $ref: "#/components/schemas/Options.from.snowflake.table"
            - $ref: "#/components/schemas/Options.from.snowflake.query"
            - $ref: "#/components/schemas/Options.from.xmla.xmla"
            - $ref: "#/components/schemas/Options.from.mysql.table"
            - $ref: "#/components/schemas/Options.from.mysql.query"
            - $ref: "#/components/schemas/Options.from.sqlserver.table"
            - $ref: "#/components/schemas/Options.from.sqlserver.query"
            - $ref: "#/components/schemas/Options.from.oracle.table"
            - $ref: "#/components/schemas/Options.from.oracle.query"
            - $ref: "#/components/schemas/Options.from.hana.table"
            - $ref: "#/components/schemas/Options.from.hana.query"
          type: object
        where:
          type: string
      required:
        - connection
        - object
      type: object
    Problem:
      additionalProperties: false
      properties:
        advice:
          description: What to do next.
          type: string
        answers:
          description: What a person can say about a delivery that cannot go on by itself.
          items:
            $ref: "#/components/schemas/Answer"
          type:
            - array
            - "null"
        choices:
          description: Changes of settings, each of which resolves the failure.
          items:
            $ref: "#/components/schemas/Choice"
          type:
            - array
            - "null"
        conflict:
          $ref: "#/components/schemas/Conflict"
          description: Of a change that was based on an earlier revision.
        detail:
          type: string
        field:
          description: The input at fault, where it is a single one.
          examples:
            - from.object
          type: string
        origin:
          description: Whose fault it is.
          enum:
            - source
            - network
            - destination
            - settings
            - data
            - spile
          type: string
        result:
          $ref: "#/components/schemas/CallResult"
          description: Of a call that was sent and failed.
        run_with:
          $ref: "#/components/schemas/RunOptions"
          description: A run with these options would go on.
        status:
          format: int64
          type: integer
        title:
          type: string
      required:
        - status
        - title
        - detail
      type: object
    Process:
      additionalProperties: false
      properties:
        lost:
          description: It fell silent without shutting down.
          type: boolean
        name:
          description: Its host and process id, as in a run's worker.
          type: string
        role:
          enum:
            - all
            - web
            - worker
          type: string
        runs:
          items:
            $ref: "#/components/schemas/ProcessRun"
          type:
            - array
            - "null"
        seen_at:
          description: Its last heartbeat.
          format: date-time
          type: string
        slots:
          description: How many runs it executes at a time.
          format: int64
          type: integer
        started_at:
          format: date-time
          type: string
        version:
          type: string
      required:
        - name
        - role
        - version
        - started_at
        - seen_at
        - slots
        - runs
      type: object
    ProcessRun:
      additionalProperties: false
      properties:
        id:
          format: int64
          type: integer
        pipeline:
          type: string
      required:
        - id
        - pipeline
      type: object
    Progress:
      additionalProperties: false
      properties:
        expected:
          description: The source's estimate of its rows; absent if unknown.
          format: int64
          type: integer
        read:
          format: int64
          type: integer
        step:
          description: The step under way.
          type: string
        steps:
          items:
            $ref: "#/components/schemas/StepTime"
          type:
            - array
            - "null"
        written:
          format: int64
          type: integer
      required:
        - read
        - written
      type: object
    Property:
      additionalProperties: false
      properties:
        name:
          type: string
        value:
          type: string
      required:
        - name
        - value
      type: object
    Proposal:
      additionalProperties: false
      properties:
        exists:
          description: A pipeline of this name already does this.
          type: boolean
        failure:
          $ref: "#/components/schemas/Failure"
          description: Why the object could not be described. Its pipeline would probably fail.
        name:
          type: string
        note:
          description: Why this mode is proposed.
          type: string
        spec:
          $ref: "#/components/schemas/PipelineSpec"
      required:
        - name
        - spec
        - exists
      type: object
    ProposalRequest:
      additionalProperties: false
      properties:
        sources:
          items:
            $ref: "#/components/schemas/From"
          maxItems: 100
          minItems: 1
          type:
            - array
            - "null"
        to:
          description: "The connection to write to. Default: the file connection."
          type: string
      required:
        - sources
      type: object
    Proposals:
      additionalProperties: false
      properties:
        items:
          items:
            $ref: "#/components/schemas/Proposal"
          type:
            - array
            - "null"
      required:
        - items
      type: object
    QueueState:
      additionalProperties: false
      properties:
        held:
          description: Runs that wait for an earlier run, a retry, a process chain or the end of a blackout.
          format: int64
          type: integer
        ready:
          description: Runs that wait only for a free slot.
          format: int64
          type: integer
        ready_since:
          description: Since when the oldest ready run has been so.
          format: date-time
          type: string
        running:
          format: int64
          type: integer
      required:
        - running
        - ready
        - held
      type: object
    Receipt:
      additionalProperties: false
      properties:
        checks:
          items:
            $ref: "#/components/schemas/Check"
          type:
            - array
            - "null"
        files:
          items:
            $ref: "#/components/schemas/File"
          type:
            - array
            - "null"
        filtered:
          description: Rows left out by conditions that the source could not apply.
          format: int64
          type: integer
        read:
          description: Rows that the source delivered.
          format: int64
          type: integer
        read_back:
          $ref: "#/components/schemas/Count"
          description: What the destination was found to hold, where it can be read.
        rejected:
          description: Rows set aside for a bad value.
          format: int64
          type: integer
        source_count:
          description: The source's own count, where it has one.
          format: int64
          type: integer
        totals:
          description: Exact totals of the amounts written.
          items:
            $ref: "#/components/schemas/Total"
          type:
            - array
            - "null"
        written:
          description: Rows given to the destination.
          format: int64
          type: integer
      required:
        - read
        - filtered
        - rejected
        - written
        - checks
      type: object
    RegisteredProcess:
      additionalProperties: false
      properties:
        problem:
          description: Why it is not registered; absent if it is.
          type: string
        process:
          description: Its host and process id.
          type: string
        since:
          description: When it became registered, or ceased to be.
          format: date-time
          type: string
      required:
        - process
        - since
      type: object
    Registration:
      additionalProperties: false
      properties:
        gateway:
          type: string
        processes:
          description: Each running process that has tried the present settings.
          items:
            $ref: "#/components/schemas/RegisteredProcess"
          type:
            - array
            - "null"
        program_id:
          description: Absent if the connection names none.
          type: string
        registered:
          description: At least one process is registered.
          type: boolean
      required:
        - registered
        - processes
      type: object
    RejectedCell:
      additionalProperties: false
      properties:
        field:
          description: Empty if the destination refused the row as a whole.
          type: string
        mapped:
          description: The field is the destination's, and the row was read whole.
          type: boolean
        raw:
          type: string
        reason:
          type: string
      required:
        - field
        - raw
        - reason
      type: object
    RejectedRow:
      additionalProperties: false
      properties:
        faults:
          items:
            $ref: "#/components/schemas/RejectedCell"
          type:
            - array
            - "null"
        row:
          additionalProperties:
            type:
              - string
              - "null"
          description: Its columns before the mapping.
          type: object
      required:
        - faults
        - row
      type: object
    Rejection:
      additionalProperties: false
      properties:
        can_send:
          description: Whether they can be sent again.
          type: boolean
        first:
          description: Up to 20 of them.
          items:
            $ref: "#/components/schemas/RejectedRow"
          type:
            - array
            - "null"
        resent_by:
          description: The run that sends, or has sent, them again.
          format: int64
          type: integer
        risk:
          description: What sending them could harm. If set, that takes accept_stale.
          type: string
        rows:
          description: Fewer than on the receipt if there was no room for all.
          format: int64
          type: integer
        run:
          format: int64
          type: integer
      required:
        - run
        - rows
        - first
        - can_send
      type: object
    Restoration:
      additionalProperties: false
      properties:
        revision:
          description: The pipeline's present revision.
          format: int64
          minimum: 1
          type: integer
        version:
          description: The revision to bring back.
          format: int64
          minimum: 1
          type: integer
      required:
        - version
        - revision
      type: object
    Run:
      additionalProperties: false
      properties:
        attempt:
          description: 0 until a worker takes it.
          format: int64
          type: integer
        cancelling:
          type: boolean
        chains:
          description: The process chains that its steps started.
          items:
            $ref: "#/components/schemas/ChainRunRef"
          type:
            - array
            - "null"
        committed:
          description: Set in a run with steps after the load once the load is whole. It stands however they end.
          type: boolean
        ended_at:
          format: date-time
          type: string
        failure:
          $ref: "#/components/schemas/Failure"
          description: Why the run, or its last attempt, failed.
        id:
          format: int64
          type: integer
        options:
          $ref: "#/components/schemas/RunOptions"
        pipeline:
          type: string
        progress:
          $ref: "#/components/schemas/Progress"
        queued_at:
          format: date-time
          type: string
        receipt:
          $ref: "#/components/schemas/Receipt"
          description: Of what it committed. A delta that did not succeed may have committed some parts.
        retry_at:
          description: When it will be tried again.
          format: date-time
          type: string
        spec:
          $ref: "#/components/schemas/PipelineSpec"
          description: The pipeline as it was when the run was started.
        started_at:
          format: date-time
          type: string
        started_by:
          type: string
        status:
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
          type: string
        waiting:
          description: What it waits for. Meanwhile it holds no worker, and is queued.
          examples:
            - process chain ZSALES_DAILY
          type: string
        worker:
          type: string
      required:
        - id
        - pipeline
        - spec
        - status
        - started_by
        - attempt
        - queued_at
        - progress
      type: object
    RunOptions:
      additionalProperties: false
      properties:
        accept_deletes:
          description: Send the deletes that compare finds, however many they are.
          type: boolean
        accept_schema:
          description: Go on although the source lost or narrowed a column, or a formula of a delta was edited.
          type: boolean
        accept_stale:
          description: Resend although the rows could overwrite newer ones or arrive twice.
          type: boolean
        answer:
          description: One of the answers that the failure which paused the pipeline offers.
          maxLength: 100
          type: string
        dry_run:
          description: Read, map and check all rows, and send none. It takes no other option.
          type: boolean
        reinitialize:
          description: Forget the delta position and load everything again. A merged destination is emptied in the same commit.
          type: boolean
        resend:
          description: Send the rows that this earlier run rejected, in place of reading the source.
          format: int64
          minimum: 0
          type: integer
      type: object
    SchemaFormat:
      additionalProperties: false
      properties:
        name:
          examples:
            - avro
          type: string
        title:
          type: string
      required:
        - name
        - title
      type: object
    Section:
      additionalProperties: false
      properties:
        columns:
          items:
            type: string
          type:
            - array
            - "null"
        empty:
          description: What it means that there are no rows.
          type: string
        rows:
          items:
            items:
              $ref: "#/components/schemas/Fact"
            type:
              - array
              - "null"
          type:
            - array
            - "null"
        title:
          type: string
      required:
        - title
        - columns
        - rows
      type: object
    SinkKind:
      additionalProperties: false
      properties:
        kind:
          examples:
            - file
          type: string
        listed:
          description: The catalogue shows the objects that are there already.
          type: boolean
        options:
          items:
            $ref: "#/components/schemas/Option"
          type:
            - array
            - "null"
        title:
          type: string
        writes:
          description: Its write modes. The first is the default.
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - kind
        - title
        - writes
        - options
      type: object
    SourceKind:
      additionalProperties: false
      properties:
        kind:
          examples:
            - dso
          type: string
        options:
          items:
            $ref: "#/components/schemas/Option"
          type:
            - array
            - "null"
        title:
          type: string
        uploads:
          description: Files can be uploaded as objects of this kind.
          type: boolean
      required:
        - kind
        - title
        - options
      type: object
    Step:
      additionalProperties: false
      properties:
        alpha_in:
          description: Add leading zeros to the numbers in these columns.
          items:
            type: string
          type:
            - array
            - "null"
        alpha_out:
          description: Remove leading zeros from the numbers in these columns.
          items:
            type: string
          type:
            - array
            - "null"
        compute:
          description: "Add or replace a column: NAME = expression."
          type: string
        constant:
          additionalProperties:
            type: string
          description: Columns that hold the same text in every row.
          type: object
        drop:
          description: Leave these columns out.
          items:
            type: string
          type:
            - array
            - "null"
        filter:
          description: Keep the rows that meet this condition.
          type: string
        flatten:
          $ref: "#/components/schemas/FlattenStep"
        hash:
          $ref: "#/components/schemas/HashStep"
        mask:
          $ref: "#/components/schemas/MaskStep"
        rename:
          additionalProperties:
            type: string
          description: New names by old name.
          type: object
        select:
          description: Keep these columns, in this order.
          items:
            type: string
          type:
            - array
            - "null"
        sort:
          description: Columns to sort by, each perhaps followed by desc. Only as the last step.
          items:
            type: string
          type:
            - array
            - "null"
      type: object
    StepTime:
      additionalProperties: false
      properties:
        seconds:
          format: double
          type: number
        step:
          type: string
      required:
        - step
        - seconds
      type: object
    Subscription:
      additionalProperties: false
      properties:
        detail:
          description: The state in a sentence.
          type: string
        expires_at:
          description: From when the source may delete changes that the pipeline still needs.
          format: date-time
          type: string
        history:
          description: The tokens that the source lists, oldest first.
          items:
            $ref: "#/components/schemas/DeltaToken"
          type:
            - array
            - "null"
        issued_at:
          description: When the source issued the token.
          format: date-time
          type: string
        state:
          enum:
            - none
            - live
            - foreign
            - gone
          type: string
        subscriber:
          description: The system, client, user, service and set that the source knows the subscription by.
          type: string
        token:
          description: Where the pipeline's next run goes on from.
          type: string
      required:
        - subscriber
        - state
        - detail
      type: object
    SystemKind:
      additionalProperties: false
      properties:
        example:
          description: An example of its URL.
          type: string
        has_password:
          type: boolean
        name:
          examples:
            - sap
          type: string
        options:
          items:
            $ref: "#/components/schemas/Option"
          type:
            - array
            - "null"
        schemes:
          items:
            type: string
          type:
            - array
            - "null"
        sinks:
          items:
            $ref: "#/components/schemas/SinkKind"
          type:
            - array
            - "null"
        sources:
          items:
            $ref: "#/components/schemas/SourceKind"
          type:
            - array
            - "null"
        title:
          type: string
      required:
        - name
        - title
        - schemes
        - example
        - has_password
        - options
        - sources
        - sinks
      type: object
    SystemState:
      additionalProperties: false
      properties:
        catalog:
          $ref: "#/components/schemas/Catalog"
          description: Absent where nothing can be read from it.
        connection:
          $ref: "#/components/schemas/Connection"
      required:
        - connection
      type: object
    TemplateFault:
      additionalProperties: false
      properties:
        column:
          format: int64
          type: integer
        line:
          format: int64
          type: integer
        message:
          type: string
      required:
        - line
        - column
        - message
      type: object
    To:
      additionalProperties: false
      properties:
        connection:
          type: string
        ignore:
          description: Columns that are meant to reach none of those fields.
          items:
            type: string
          type:
            - array
            - "null"
        mapping:
          additionalProperties:
            $ref: "#/components/schemas/FieldSource"
          description: For a destination with fields of its own. A field not named here takes the column of its name.
          type: object
        object:
          examples:
            - file:sales/sales.parquet
          type: string
        options:
          additionalProperties:
            type: string
          anyOf:
            - $ref: "#/components/schemas/Options.to.sap.dso"
            - $ref: "#/components/schemas/Options.to.sap.datasource"
            - $ref: "#/components/schemas/Options.to.sap.function"
            - $ref: "#/components/schemas/Options.to.sap.xi"
            - $ref: "#/components/schemas/Options.to.file.file"
            - $ref: "#/components/schemas/Options.to.s3.file"
            - $ref: "#/components/schemas/Options.to.azblob.file"
            - $ref: "#/components/schemas/Options.to.postgres.table"
            - $ref: "#/components/schemas/Options.to.kafka.topic"
            - $ref: "#/components/schemas/Options.to.snowflake.table"
          type: object
        write:
          description: "Default: replace."
          enum:
            - replace
            - append
            - merge
          type: string
      required:
        - connection
        - object
      type: object
    Token:
      additionalProperties: false
      properties:
        connections:
          additionalProperties:
            type: string
          description: Higher roles on single connections, by their names.
          type: object
        created_at:
          format: date-time
          type: string
        created_by:
          type: string
        expires_at:
          format: date-time
          type: string
        id:
          format: int64
          type: integer
        last_used_at:
          description: To the minute.
          format: date-time
          type: string
        name:
          type: string
        role:
          description: Held on every connection, and for what belongs to none.
          enum:
            - viewer
            - operator
            - editor
            - admin
          type: string
      required:
        - id
        - name
        - created_by
        - created_at
      type: object
    TokenInput:
      additionalProperties: false
      properties:
        connections:
          additionalProperties:
            type: string
          description: Higher roles on single connections, by their names.
          type: object
        days:
          description: "How long it is valid. Default: 90."
          format: int64
          maximum: 3650
          minimum: 1
          type: integer
        name:
          maxLength: 63
          minLength: 1
          type: string
        role:
          description: Held on every connection, and for what belongs to none.
          enum:
            - viewer
            - operator
            - editor
            - admin
          type: string
      required:
        - name
      type: object
    Total:
      additionalProperties: false
      properties:
        currency:
          description: Empty where the rows hold no currency.
          type: string
        field:
          type: string
        sum:
          type: string
      required:
        - field
        - sum
      type: object
    Uploaded:
      additionalProperties: false
      properties:
        bytes:
          format: int64
          type: integer
        connection:
          type: string
        object:
          examples:
            - file:uploads/budget.xlsx
          type: string
      required:
        - connection
        - object
        - bytes
      type: object
    Workers:
      additionalProperties: false
      properties:
        processes:
          items:
            $ref: "#/components/schemas/Process"
          type:
            - array
            - "null"
        queue:
          $ref: "#/components/schemas/QueueState"
      required:
        - processes
        - queue
      type: object
  securitySchemes:
    token:
      scheme: bearer
      type: http
info:
  description: "Every action of the console is an operation here. Send an API token as Authorization: Bearer. Errors are application/problem+json, and say whose fault they are and what to do next. A list comes in pages: pass a page's next as the cursor of the following request."
  title: Spile API
  version: "1"
openapi: 3.1.0
paths:
  /alert-channels:
    get:
      operationId: list-alert-channels
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Channel"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List where alerts are sent
      tags:
        - Monitoring
  /alert-channels/{name}:
    delete:
      operationId: delete-alert-channel
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Delete a channel
      tags:
        - Monitoring
    put:
      description: A new one is sent the alerts that are open.
      operationId: save-alert-channel
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ChannelInput"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Channel"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Add or replace a channel
      tags:
        - Monitoring
  /alert-channels/{name}/test:
    post:
      description: Fails unless the receiver takes it.
      operationId: test-alert-channel
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Send a test message
      tags:
        - Monitoring
  /alerts:
    get:
      operationId: list-alerts
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Alert"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List the alerts that have not been resolved
      tags:
        - Monitoring
  /audit:
    get:
      description: The newest entry comes first.
      operationId: search-audit
      parameters:
        - explode: false
          in: query
          name: actor
          schema:
            maxLength: 500
            type: string
        - description: An action such as run.start, or its first word for all that share it.
          explode: false
          in: query
          name: action
          schema:
            description: An action such as run.start, or its first word for all that share it.
            maxLength: 500
            type: string
        - explode: false
          in: query
          name: subject
          schema:
            maxLength: 500
            type: string
        - description: Found anywhere in the entry, in any case.
          explode: false
          in: query
          name: text
          schema:
            description: Found anywhere in the entry, in any case.
            maxLength: 500
            type: string
        - description: At or after this time.
          explode: false
          in: query
          name: from
          schema:
            description: At or after this time.
            format: date-time
            type: string
        - description: Before this time.
          explode: false
          in: query
          name: until
          schema:
            description: Before this time.
            format: date-time
            type: string
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageAuditEntry"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Search the audit log
      tags:
        - Audit
  /audit/file:
    get:
      description: Streams the entries, the oldest first. An export that fails midway breaks the connection off.
      operationId: export-audit
      parameters:
        - explode: false
          in: query
          name: actor
          schema:
            maxLength: 500
            type: string
        - description: An action such as run.start, or its first word for all that share it.
          explode: false
          in: query
          name: action
          schema:
            description: An action such as run.start, or its first word for all that share it.
            maxLength: 500
            type: string
        - explode: false
          in: query
          name: subject
          schema:
            maxLength: 500
            type: string
        - description: Found anywhere in the entry, in any case.
          explode: false
          in: query
          name: text
          schema:
            description: Found anywhere in the entry, in any case.
            maxLength: 500
            type: string
        - description: At or after this time.
          explode: false
          in: query
          name: from
          schema:
            description: At or after this time.
            format: date-time
            type: string
        - description: Before this time.
          explode: false
          in: query
          name: until
          schema:
            description: Before this time.
            format: date-time
            type: string
        - description: "Default: csv, in which no text runs as a formula."
          explode: false
          in: query
          name: format
          schema:
            description: "Default: csv, in which no text runs as a formula."
            enum:
              - csv
              - jsonl
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Export the audit log
      tags:
        - Audit
  /audit/verify:
    post:
      description: "Checks every entry. A log that was changed is no error: see intact in the reply."
      operationId: verify-audit
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/AuditCheck"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AuditVerdict"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Verify the audit log
      tags:
        - Audit
  /caller:
    get:
      operationId: get-caller
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Caller"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get the caller's name and roles
      tags:
        - Tokens
  /catalog:
    get:
      description: Answers from the index, without calling any system.
      operationId: search-catalog
      parameters:
        - explode: false
          in: query
          name: connection
          schema:
            type: string
        - explode: false
          in: query
          name: kind
          schema:
            type: string
        - description: Only objects in or below the folder of this name.
          explode: false
          in: query
          name: folder
          schema:
            description: Only objects in or below the folder of this name.
            type: string
        - description: Words to find in names and descriptions.
          explode: false
          in: query
          name: q
          schema:
            description: Words to find in names and descriptions.
            maxLength: 200
            type: string
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageEntry"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Search the catalogue
      tags:
        - Catalogue
  /chain:
    get:
      description: To find one, search the catalogue for the kind chain.
      operationId: describe-chain
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: chain
          required: true
          schema:
            examples:
              - ZSALES_DAILY
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Chain"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Describe a process chain and its latest runs
      tags:
        - Chains
  /chain/run:
    get:
      description: Ask again until the state is green or red.
      operationId: get-chain-run
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: chain
          required: true
          schema:
            examples:
              - ZSALES_DAILY
            type: string
        - description: BW's id of the run.
          explode: false
          in: query
          name: log_id
          required: true
          schema:
            description: BW's id of the run.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChainReport"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get the state, processes and log of a chain's run
      tags:
        - Chains
  /chain/start:
    post:
      description: The connection must allow writing to SAP. Send an Idempotency-Key to make a repeat safe. If the outcome is unknown, the 422 says so.
      operationId: start-chain
      parameters:
        - description: A repeat with the same key returns the first result instead of acting again.
          in: header
          name: Idempotency-Key
          schema:
            description: A repeat with the same key returns the first result instead of acting again.
            maxLength: 200
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ChainRef"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChainRunRef"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Start a process chain
      tags:
        - Chains
  /config:
    get:
      description: Secrets are left out.
      operationId: export-config
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Config"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Export connections and pipelines
      tags:
        - Configuration
    post:
      description: Makes all the changes or none, and deletes nothing. The server never expands variables.
      operationId: apply-config
      parameters:
        - description: Check everything and show the changes, but make none.
          explode: false
          in: query
          name: dry_run
          schema:
            description: Check everything and show the changes, but make none.
            type: boolean
        - description: Replace what others have saved since the export that based_on names.
          explode: false
          in: query
          name: force
          schema:
            description: Replace what others have saved since the export that based_on names.
            type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Config"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Applied"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Apply connections and pipelines
      tags:
        - Configuration
  /config/import:
    post:
      description: Reads a sapnwrfc.ini or a .jcoDestination file. Each usable destination becomes a connection, and the others are skipped with a reason. No connection is changed.
      operationId: import-connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ImportRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Imported"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Import connections from SAP's files
      tags:
        - Connections
  /connections:
    get:
      operationId: list-connections
      parameters:
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageConnection"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List connections
      tags:
        - Connections
  /connections/{name}:
    delete:
      description: Fails with 409 while a pipeline uses it.
      operationId: delete-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Delete a connection
      tags:
        - Connections
    get:
      operationId: get-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Connection"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a connection
      tags:
        - Connections
    put:
      description: A change names the revision it is based on, and fails with 409 if there is a newer one. A changed address needs its secrets again.
      operationId: save-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ConnectionInput"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Connection"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Add or change a connection
      tags:
        - Connections
  /connections/{name}/catalog:
    get:
      operationId: get-catalog
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Catalog"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Count a connection's objects
      tags:
        - Catalogue
  /connections/{name}/catalog/folders:
    get:
      operationId: list-folders
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: Only the folders that hold objects of this kind.
          explode: false
          in: query
          name: kind
          schema:
            description: Only the folders that hold objects of this kind.
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Folder"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a connection's tree
      tags:
        - Catalogue
  /connections/{name}/catalog/refresh:
    post:
      description: The work is done in the background.
      operationId: refresh-catalog
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "202":
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Refresh a connection's catalogue
      tags:
        - Catalogue
  /connections/{name}/registration:
    get:
      description: Says for each process whether it holds the connection's program id at the gateway, and why not.
      operationId: get-registration
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Registration"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: See whether SAP can call Spile
      tags:
        - Connections
  /connections/{name}/resume:
    post:
      description: A refused logon pauses all use of a connection, so that the user is not locked. This allows the next attempt.
      operationId: resume-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Resume a connection
      tags:
        - Connections
  /connections/{name}/test:
    post:
      description: Says which step failed, and which authorisation is missing.
      operationId: test-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ConnectionTest"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Test a connection
      tags:
        - Connections
  /connections/{name}/try:
    post:
      description: The connection need not exist. If it does, its stored secrets are used as they would be in saving.
      operationId: try-connection
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ConnectionInput"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ConnectionTest"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Test settings without saving them
      tags:
        - Connections
  /event/raise:
    post:
      description: The connection must allow writing to SAP. Send an Idempotency-Key to make a repeat safe. If the outcome is unknown, the 422 says so.
      operationId: raise-event
      parameters:
        - description: A repeat with the same key returns the first result instead of acting again.
          in: header
          name: Idempotency-Key
          schema:
            description: A repeat with the same key returns the first result instead of acting again.
            maxLength: 200
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/EventRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Event"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Raise a background event
      tags:
        - Chains
  /flows:
    get:
      description: The worst come first.
      operationId: list-flows
      responses:
        "200":
          content:
            application/json:
              schema:
                items:
                  $ref: "#/components/schemas/Flow"
                type:
                  - array
                  - "null"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List the pipelines with their connections and state
      tags:
        - Overview
  /function:
    get:
      description: To find one, search the catalogue for the kind function.
      operationId: describe-function
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: function
          required: true
          schema:
            examples:
              - STFC_CONNECTION
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FunctionDetails"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Describe a function
      tags:
        - Functions
  /function/call:
    post:
      description: Calls it once, if the connection allows it. A call that was sent and failed, as with an error in RETURN, is a 422 whose problem holds the result.
      operationId: call-function
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CallRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CallResult"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Call a function
      tags:
        - Functions
  /function/code:
    get:
      operationId: download-go-code
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - description: A function's name, or table:NAME. It can be repeated.
          explode: true
          in: query
          name: object
          required: true
          schema:
            description: A function's name, or table:NAME. It can be repeated.
            items:
              type: string
            type:
              - array
              - "null"
        - description: "The name of the Go package. Default: bapi."
          explode: false
          in: query
          name: package
          schema:
            description: "The name of the Go package. Default: bapi."
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download typed Go for functions and table rows
      tags:
        - Functions
  /function/convert:
    post:
      description: Calls no system.
      operationId: convert-call
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ConvertRequest"
        required: true
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download a call, or one of its tables
      tags:
        - Functions
  /function/schema:
    get:
      operationId: download-function-schema
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: function
          required: true
          schema:
            examples:
              - STFC_CONNECTION
            type: string
        - explode: false
          in: query
          name: format
          required: true
          schema:
            enum:
              - avro
              - json-schema
              - protobuf
              - spark
              - connect
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download the schema of a function's calls
      tags:
        - Functions
  /kinds:
    get:
      description: Each comes with the options that it declares.
      operationId: get-kinds
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Kinds"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List the kinds of system, source and destination
      tags:
        - Overview
  /messages/preview:
    post:
      description: Renders the first messages, or finds the template's fault by line and column. It saves and sends nothing.
      operationId: preview-messages
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MessagePreviewRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MessagePreview"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Preview a pipeline's messages
      tags:
        - Pipelines
  /messages/templates:
    post:
      operationId: generate-templates
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MessageTypes"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MessageTemplates"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Generate templates from a table of message types
      tags:
        - Pipelines
  /object:
    get:
      operationId: describe-object
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: object
          required: true
          schema:
            examples:
              - dso:ZSALES
            type: string
        - description: "Default: business."
          explode: false
          in: query
          name: amounts
          schema:
            description: "Default: business."
            enum:
              - business
              - stored
            type: string
        - description: An option of the source, as name=value. It can be repeated.
          explode: true
          in: query
          name: option
          schema:
            description: An option of the source, as name=value. It can be repeated.
            items:
              type: string
            type:
              - array
              - "null"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Object"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Describe an object
      tags:
        - Objects
  /object/extract:
    post:
      description: Saves the proposed pipeline, unless it exists, and queues a run of it.
      operationId: extract-object
      parameters:
        - description: A repeat with the same key returns the first result instead of acting again.
          in: header
          name: Idempotency-Key
          schema:
            description: A repeat with the same key returns the first result instead of acting again.
            maxLength: 200
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ExtractRequest"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Extract an object to a file
      tags:
        - Objects
  /object/preview:
    post:
      description: Asks the system only for the rows shown, and marks the cells that a run would refuse.
      operationId: preview-object
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PreviewRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Preview"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Preview an object
      tags:
        - Objects
  /object/propose:
    post:
      description: Returns the pipeline that extracting would run, and saves nothing.
      operationId: propose-pipeline
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ExtractRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Proposal"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Propose a pipeline for an object
      tags:
        - Objects
  /object/rows:
    get:
      description: Streams the rows, with no pipeline and no staging. A read that fails midway breaks the connection off, so that it cannot pass for complete.
      operationId: read-rows
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: object
          required: true
          schema:
            examples:
              - dso:ZSALES
            type: string
        - description: "Default: business."
          explode: false
          in: query
          name: amounts
          schema:
            description: "Default: business."
            enum:
              - business
              - stored
            type: string
        - description: An option of the source, as name=value. It can be repeated.
          explode: true
          in: query
          name: option
          schema:
            description: An option of the source, as name=value. It can be repeated.
            items:
              type: string
            type:
              - array
              - "null"
        - description: "Default: jsonl. Arrow is the IPC stream format."
          explode: false
          in: query
          name: format
          schema:
            description: "Default: jsonl. Arrow is the IPC stream format."
            enum:
              - jsonl
              - csv
              - arrow
            type: string
        - description: "Default: all."
          explode: false
          in: query
          name: columns
          schema:
            description: "Default: all."
            items:
              type: string
            type:
              - array
              - "null"
        - explode: false
          in: query
          name: where
          schema:
            type: string
        - description: "Default: all rows."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: all rows."
            format: int64
            minimum: 1
            type: integer
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Read an object in place
      tags:
        - Objects
  /object/schema:
    get:
      operationId: download-schema
      parameters:
        - explode: false
          in: query
          name: connection
          required: true
          schema:
            type: string
        - explode: false
          in: query
          name: object
          required: true
          schema:
            examples:
              - dso:ZSALES
            type: string
        - description: "Default: business."
          explode: false
          in: query
          name: amounts
          schema:
            description: "Default: business."
            enum:
              - business
              - stored
            type: string
        - description: An option of the source, as name=value. It can be repeated.
          explode: true
          in: query
          name: option
          schema:
            description: An option of the source, as name=value. It can be repeated.
            items:
              type: string
            type:
              - array
              - "null"
        - description: One of the schema formats that /kinds lists.
          explode: false
          in: query
          name: format
          required: true
          schema:
            description: One of the schema formats that /kinds lists.
            examples:
              - avro
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download an object's schema
      tags:
        - Objects
  /overview:
    get:
      operationId: get-overview
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Overview"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get the state of the installation
      tags:
        - Overview
  /pipeline/mapping:
    post:
      description: Shows what fills each field of the destination, proposes columns for the others, and converts the first rows. It saves and sends nothing.
      operationId: review-mapping
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PipelinePreviewRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MappingReview"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Review a pipeline's mapping
      tags:
        - Pipelines
  /pipeline/preview:
    post:
      description: Applies its columns, filter and steps to the first rows of a full read. It saves and writes nothing.
      operationId: preview-pipeline
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PipelinePreviewRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Preview"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Preview a pipeline's output
      tags:
        - Pipelines
  /pipelines:
    get:
      operationId: list-pipelines
      parameters:
        - description: Only those that read from or write to this connection.
          explode: false
          in: query
          name: connection
          schema:
            description: Only those that read from or write to this connection.
            type: string
        - description: Only those that read this object.
          explode: false
          in: query
          name: object
          schema:
            description: Only those that read this object.
            type: string
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PagePipeline"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List pipelines
      tags:
        - Pipelines
    post:
      description: All are added or none. Fails with 409 if one of the names is taken.
      operationId: add-pipelines
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewPipelines"
        required: true
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Add several pipelines
      tags:
        - Pipelines
  /pipelines/{name}:
    delete:
      description: Its runs go with it, and what they wrote stays. Fails with 409 while a run is queued or running.
      operationId: delete-pipeline
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: End its subscription in the source first.
          explode: false
          in: query
          name: terminate
          schema:
            description: End its subscription in the source first.
            type: boolean
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Delete a pipeline
      tags:
        - Pipelines
    get:
      operationId: get-pipeline
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pipeline"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a pipeline
      tags:
        - Pipelines
    put:
      description: A change names the revision it is based on, and fails with 409 if there is a newer one.
      operationId: save-pipeline
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PipelineInput"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pipeline"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Add or change a pipeline
      tags:
        - Pipelines
  /pipelines/{name}/restore:
    post:
      description: Saves its settings as a new version. The data in the destination stays as it is.
      operationId: restore-pipeline
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Restoration"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pipeline"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Restore a version of a pipeline
      tags:
        - Versions
  /pipelines/{name}/resume:
    post:
      operationId: resume-pipeline
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Resume a paused pipeline
      tags:
        - Pipelines
  /pipelines/{name}/runs:
    post:
      description: Runs of one pipeline never overlap. Options that answer the pipeline's pause lift it.
      operationId: start-run
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: A repeat with the same key returns the first result instead of acting again.
          in: header
          name: Idempotency-Key
          schema:
            description: A repeat with the same key returns the first result instead of acting again.
            maxLength: 200
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RunOptions"
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Start a run
      tags:
        - Runs
  /pipelines/{name}/schema:
    get:
      operationId: download-pipeline-schema
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: One of the schema formats that /kinds lists.
          explode: false
          in: query
          name: format
          required: true
          schema:
            description: One of the schema formats that /kinds lists.
            examples:
              - avro
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
          headers:
            Content-Disposition:
              schema:
                type: string
            Content-Type:
              schema:
                type: string
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download the schema that a pipeline writes
      tags:
        - Pipelines
  /pipelines/{name}/subscription:
    delete:
      description: The source drops the changes it has collected, and the pipeline pauses until it is re-initialised. Fails with 409 while a run is queued or running.
      operationId: terminate-subscription
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Terminate a pipeline's subscription
      tags:
        - Pipelines
    get:
      description: Asks the source, and changes nothing there. Fails with 404 for a pipeline that needs none.
      operationId: get-subscription
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Subscription"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a pipeline's subscription
      tags:
        - Pipelines
  /pipelines/{name}/versions:
    get:
      description: The newest comes first.
      operationId: list-pipeline-versions
      parameters:
        - in: path
          name: name
          required: true
          schema:
            type: string
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PagePipelineVersion"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List a pipeline's versions
      tags:
        - Versions
  /proposals:
    post:
      description: Describes each object and proposes its name, target, mode and key. Nothing is saved.
      operationId: propose-pipelines
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ProposalRequest"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Proposals"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Propose pipelines for several objects
      tags:
        - Pipelines
  /runs:
    get:
      description: The newest come first.
      operationId: list-runs
      parameters:
        - explode: false
          in: query
          name: pipeline
          schema:
            type: string
        - explode: false
          in: query
          name: status
          schema:
            enum:
              - queued
              - running
              - succeeded
              - failed
              - cancelled
            type: string
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageRun"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List runs
      tags:
        - Runs
  /runs/{id}:
    get:
      operationId: get-run
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a run with its progress and receipt
      tags:
        - Runs
  /runs/{id}/cancel:
    post:
      operationId: cancel-run
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Run"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Cancel a run
      tags:
        - Runs
  /runs/{id}/file:
    get:
      description: Takes Range requests. Fails with 404 once a later run has replaced the file.
      operationId: download-file
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - description: The path of a file on the run's receipt.
          explode: false
          in: query
          name: path
          required: true
          schema:
            description: The path of a file on the run's receipt.
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download a file of a run
      tags:
        - Runs
  /runs/{id}/log:
    get:
      description: The oldest line comes first. To follow a log, give the id of the last line seen as the cursor.
      operationId: get-run-log
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageLogLine"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a run's log
      tags:
        - Runs
  /runs/{id}/rejected:
    delete:
      operationId: discard-rejected
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Discard a run's rejected rows
      tags:
        - Runs
    get:
      description: Only those of a dry run, or of a destination that cannot keep them. To send them again, start a run with resend.
      operationId: get-rejected
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Rejection"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Get a run's rejected rows
      tags:
        - Runs
  /runs/{id}/rejected/file:
    get:
      operationId: download-rejected
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
        - description: "Default: csv, in which no cell runs as a formula."
          explode: false
          in: query
          name: format
          schema:
            description: "Default: csv, in which no cell runs as a formula."
            enum:
              - csv
              - jsonl
            type: string
      responses:
        "200":
          content:
            "*/*": {}
          description: The file
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Download a run's rejected rows
      tags:
        - Runs
  /tokens:
    get:
      operationId: list-tokens
      parameters:
        - description: "Default: 50."
          explode: false
          in: query
          name: limit
          schema:
            description: "Default: 50."
            format: int64
            maximum: 1000
            minimum: 1
            type: integer
        - description: The next of the page before.
          explode: false
          in: query
          name: cursor
          schema:
            description: The next of the page before.
            maxLength: 2000
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageToken"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List API tokens
      tags:
        - Tokens
    post:
      description: Only this reply holds its secret. Its maker must be an admin wherever it gets a role. With none named, it is admin wherever its maker is.
      operationId: create-token
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TokenInput"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewToken"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Make an API token
      tags:
        - Tokens
  /tokens/{id}:
    delete:
      description: The sessions that were opened with it end too.
      operationId: revoke-token
      parameters:
        - in: path
          name: id
          required: true
          schema:
            format: int64
            type: integer
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Revoke an API token
      tags:
        - Tokens
  /uploads:
    post:
      description: The body is a CSV, Excel, Parquet or JSON Lines file of up to 1 GiB. It is stored whole or not at all, in the connection's folder uploads.
      operationId: upload-file
      parameters:
        - description: A connection to a folder or an object store.
          explode: false
          in: query
          name: connection
          required: true
          schema:
            description: A connection to a folder or an object store.
            type: string
        - description: Without a folder. Its ending tells the format.
          explode: false
          in: query
          name: name
          required: true
          schema:
            description: Without a folder. Its ending tells the format.
            examples:
              - budget.xlsx
            type: string
        - description: Take the place of an earlier upload of this name. No other file is ever replaced.
          explode: false
          in: query
          name: replace
          schema:
            description: Take the place of an earlier upload of this name. No other file is ever replaced.
            type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Uploaded"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: Upload a file
      tags:
        - Catalogue
  /workers:
    get:
      operationId: get-workers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Workers"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: Error
      summary: List the processes with their runs, and count the queue
      tags:
        - Monitoring
security:
  - token: []
servers:
  - url: /api/v1
tags:
  - name: Overview
  - name: Connections
  - name: Catalogue
  - name: Objects
  - name: Functions
  - name: Chains
  - name: Pipelines
  - name: Versions
  - name: Runs
  - name: Monitoring
  - name: Configuration
  - name: Tokens
  - name: Audit
