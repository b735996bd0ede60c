import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sql", "0013_midnights"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "column",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="sql.column",
                    ),
                ),
                ("sums", models.BinaryField()),
                ("due_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="table",
            name="confidential",
            field=models.BooleanField(
                default=False,
                help_text="Its very name is a secret. Those who may not read it see no shared answers of those who may.",
                verbose_name="confidential",
            ),
        ),
    ]
