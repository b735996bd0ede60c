from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("results", "0002_lineage")]

    operations = [
        migrations.AlterField("result", "expires_at", models.DateTimeField(db_index=True, verbose_name="expires at")),
        migrations.AlterField("result", "origin", models.TextField(verbose_name="origin")),
    ]
