from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sql", "0012_read_sources_again")]

    operations = [
        migrations.AddField(
            model_name="column",
            name="midnights",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
