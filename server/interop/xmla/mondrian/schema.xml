<Schema name="Demo">
  <Dimension name="Store">
    <Hierarchy hasAll="true" primaryKey="ID">
      <Table name="STORES"/>
      <Level name="Country" column="COUNTRY"/>
      <Level name="Store Name" column="NAME"/>
    </Hierarchy>
  </Dimension>
  <Cube name="Sales">
    <Table name="SALES"/>
    <Dimension name="Time">
      <Hierarchy hasAll="true">
        <Level name="Year" column="SALES_YEAR" type="Integer"/>
        <Level name="Month" column="SALES_MONTH" type="Integer"/>
      </Hierarchy>
    </Dimension>
    <DimensionUsage name="Store" source="Store" foreignKey="STORE"/>
    <Dimension name="Maker's Product" foreignKey="PRODUCT">
      <Hierarchy hasAll="true" primaryKey="ID">
        <Table name="PRODUCTS"/>
        <Level name="Product" column="NAME"/>
      </Hierarchy>
    </Dimension>
    <Measure name="Revenue" column="REVENUE" aggregator="sum"/>
    <Measure name="Units" column="UNITS" aggregator="sum" datatype="Integer"/>
  </Cube>
  <Cube name="Orphans">
    <Table name="ORPHANS"/>
    <DimensionUsage name="Store" source="Store" foreignKey="STORE"/>
    <Measure name="Units" column="UNITS" aggregator="sum" datatype="Integer"/>
  </Cube>
</Schema>
