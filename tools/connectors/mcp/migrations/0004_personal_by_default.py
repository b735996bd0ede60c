"""Whatever is told who asks may answer each user differently, until an admin says otherwise."""

from django.db import migrations, models


def assume_personal(apps, _):
    told = apps.get_model("mcp", "mcpserver").objects.exclude(url="")  # a program is not told
    told.update(personal=True)


class Migration(migrations.Migration):
    dependencies = [("mcp", "0003_personal")]
    operations = [
        migrations.AlterField(
            model_name="mcpserver",
            name="personal",
            field=models.BooleanField(
                default=True,
                help_text="It is told who asks, so its replies never show in a shared chat. Untick this if it gives everyone who may use it the same reply.",
                verbose_name="may answer each user differently",
            ),
        ),
        migrations.RunPython(assume_personal, migrations.RunPython.noop),
    ]
