from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0001_initial"), ("delivery", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="schedule",
                    name="target",
                    field=models.ForeignKey(blank=True, null=True, on_delete=models.PROTECT, to="delivery.target", verbose_name="delivery target"),
                ),
                migrations.DeleteModel(name="Target"),
            ],
        ),
    ]
