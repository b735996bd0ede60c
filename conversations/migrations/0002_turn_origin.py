from django.db import migrations, models

ORIGINS = [("chat", "Chat"), ("button", "Button"), ("schedule", "Scheduled run"), ("evaluation", "Evaluation")]


def name_origins(apps, schema_editor):
    turns = apps.get_model("conversations", "Turn").objects
    turns.filter(client_id="opsagent evaluate").update(origin="evaluation")
    turns.filter(planned_call__isnull=False).update(origin="button")
    turns.filter(unattended=True).update(origin="schedule")


class Migration(migrations.Migration):
    dependencies = [("conversations", "0001_initial")]

    operations = [
        migrations.AddField("turn", "origin", models.CharField(choices=ORIGINS, default="chat", max_length=10, verbose_name="started by")),
        migrations.RunPython(name_origins),
    ]
