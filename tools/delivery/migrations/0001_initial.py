"""Targets move here from `scheduling`. Their table stays as it is."""

from django.db import migrations, models

import tools.common.fields


def move_records(apps, schema_editor):
    """Admin permissions and admin's own log hang on the content type."""
    content_types = apps.get_model("contenttypes", "ContentType").objects
    content_types.filter(app_label="scheduling", model="target").update(app_label="delivery")


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("scheduling", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Target",
                    fields=[
                        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                        ("name", models.CharField(max_length=64, unique=True, verbose_name="name")),
                        ("url", tools.common.fields.EncryptedTextField(help_text="Such as mailtos://user:password@example.com?to=ops@example.com", verbose_name="Apprise URL")),
                        ("groups", models.ManyToManyField(blank=True, help_text="Who may send to it.", related_name="+", to="auth.group")),
                    ],
                    options={
                        "db_table": "scheduling_target",
                        "verbose_name": "delivery target",
                        "verbose_name_plural": "delivery targets",
                        "ordering": ["name"],
                    },
                ),
            ],
        ),
        migrations.RunPython(move_records),
    ]
