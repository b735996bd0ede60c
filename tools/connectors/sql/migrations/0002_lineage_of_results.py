"""What a result read moves from its `query` to a lineage row."""

from django.db import migrations


def write_lineage(apps, schema_editor):
    Result, Lineage = apps.get_model("results", "Result"), apps.get_model("results", "Lineage")
    sources = dict(apps.get_model("sql", "Source").objects.values_list("name", "pk"))
    for pk in list(Result.objects.values_list("pk", flat=True)):
        result = Result.objects.get(pk=pk)
        reads, limits = result.query.pop("reads", None), result.query.pop("row_limits", "")
        if reads is None:
            read = {"kind": "own", "key": result.user_id}
        else:  # with its source gone it matches none, and stays closed
            read = {"kind": "source", "key": sources.get(result.query["source"], ""), "terms": reads}
        Lineage.objects.create(result=result, origin=result.origin, row_limits=limits, **read)
        result.save(update_fields=["query"])


class Migration(migrations.Migration):
    dependencies = [("sql", "0001_initial"), ("results", "0003_stored_expiry")]

    operations = [migrations.RunPython(write_lineage)]
