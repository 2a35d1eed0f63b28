from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("focuscrowd", "0002_progress_and_endings"),)
    operations = (
        migrations.CreateModel(
            "Wording",
            [
                ("campaign", models.CharField(max_length=64, primary_key=True)),
                ("words", models.JSONField()),
            ],
        ),
    )
