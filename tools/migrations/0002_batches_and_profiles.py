from django.db import migrations, models


def keep_unattended(apps, schema_editor):
    executions = apps.get_model("tools", "Execution").objects
    executions.filter(unattended=True).update(profile_fields={"attended": False})


class Migration(migrations.Migration):
    dependencies = [("tools", "0001_initial")]

    operations = [
        migrations.RenameField("execution", "parent", "batch"),
        migrations.AddField("execution", "profile_fields", models.JSONField(blank=True, default=dict)),
        # Last: PostgreSQL alters no table that has changed rows in the same transaction.
        migrations.RunPython(keep_unattended),
    ]
