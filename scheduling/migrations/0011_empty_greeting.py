from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('scheduling', '0010_greeting'),
    ]

    operations = [
        migrations.AlterField(
            model_name='schedule',
            name='greeting',
            field=models.TextField(blank=True, db_default='', default='', help_text='Fixed text that opens each message.', verbose_name='greeting'),
        ),
    ]
