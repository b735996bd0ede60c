from datetime import timedelta

from django.conf import settings
from django.db import migrations, models


def store_expiry(apps, schema_editor):
    life = timedelta(days=settings.RESULT_DAYS)
    apps.get_model("results", "Result").objects.update(expires_at=models.F("created_at") + life)


class Migration(migrations.Migration):
    dependencies = [("results", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Lineage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("key", models.CharField(max_length=100)),
                ("terms", models.JSONField(default=dict)),
                ("origin", models.CharField(max_length=100)),
                ("row_limits", models.TextField(blank=True)),
                ("result", models.ForeignKey(on_delete=models.CASCADE, related_name="lineage", to="results.result")),
            ],
        ),
        migrations.AddField("result", "expires_at", models.DateTimeField(null=True)),
        migrations.RunPython(store_expiry),
    ]
