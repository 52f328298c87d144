package main

import (
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/adso"
	"github.com/spile-hq/spile/server/sink/azblob"
	"github.com/spile-hq/spile/server/sink/bapi"
	"github.com/spile-hq/spile/server/sink/datasource"
	"github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/sink/kafka"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/s3"
	"github.com/spile-hq/spile/server/sink/snowflake"
	"github.com/spile-hq/spile/server/sink/xi"
	"github.com/spile-hq/spile/server/source/chain"
	"github.com/spile-hq/spile/server/source/cube"
	"github.com/spile-hq/spile/server/source/database/hanadb"
	"github.com/spile-hq/spile/server/source/database/mysqldb"
	"github.com/spile-hq/spile/server/source/database/oracledb"
	"github.com/spile-hq/spile/server/source/database/postgresdb"
	"github.com/spile-hq/spile/server/source/database/snowflakedb"
	"github.com/spile-hq/spile/server/source/database/sqlserverdb"
	"github.com/spile-hq/spile/server/source/dso"
	filesource "github.com/spile-hq/spile/server/source/file"
	"github.com/spile-hq/spile/server/source/function"
	"github.com/spile-hq/spile/server/source/infoobject"
	"github.com/spile-hq/spile/server/source/odata"
	"github.com/spile-hq/spile/server/source/odp"
	"github.com/spile-hq/spile/server/source/openhub"
	"github.com/spile-hq/spile/server/source/query"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/source/topic"
	"github.com/spile-hq/spile/server/source/xmla"
)

// registry lists every kind of system, source and sink, one to a line.
var registry = &connector.Registry{
	Systems: []connector.SystemKind{
		sapsystem.Kind,
		file.System,
		s3.System,
		azblob.System,
		postgres.System,
		cluster.Kind,
		snowflake.System,
		xmla.System,
		mysqldb.System,
		sqlserverdb.System,
		oracledb.System,
		hanadb.System,
	},
	Sources: []connector.SourceKind{
		dso.Kind,
		openhub.Kind,
		cube.Kind,
		infoobject.Kind,
		odata.Kind,
		odp.Kind,
		table.Kind,
		function.Kind,
		query.Kind,
		chain.Kind,
		postgresdb.Tables,
		postgresdb.Queries,
		topic.Kind,
		xmla.Kind,
		xmla.BWKind,
		filesource.Kind,
		filesource.Beside(s3.Kind),
		filesource.Beside(azblob.Kind),
		mysqldb.Tables,
		mysqldb.Queries,
		snowflakedb.Tables,
		snowflakedb.Queries,
		sqlserverdb.Tables,
		sqlserverdb.Queries,
		oracledb.Tables,
		oracledb.Queries,
		hanadb.Tables,
		hanadb.Queries,
	},
	Sinks: []connector.SinkKind{
		file.Kind,
		s3.Kind,
		azblob.Kind,
		postgres.Kind,
		kafka.Kind,
		snowflake.Kind,
		adso.Kind,
		datasource.Kind,
		bapi.Kind,
		xi.Kind,
	},
}
