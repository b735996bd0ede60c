"""The old row held only a cache's key."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tools", "0002_batches_and_profiles")]

    operations = [
        migrations.DeleteModel("Revision"),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("subject", models.BigIntegerField(primary_key=True, serialize=False)),
                ("token", models.UUIDField()),
            ],
        ),
    ]
