from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scheduling", "0010_greeting"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="former_owner",
            field=models.BigIntegerField(editable=False, null=True),
        ),
    ]
