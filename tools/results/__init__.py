"""A query's rows, stored once. Previews, tables, charts, exports and bulk actions all read them."""
