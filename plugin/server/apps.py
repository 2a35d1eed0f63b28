"""The Django app that holds the guard's tables."""

from django.apps import AppConfig
from django.db.models.signals import post_save, pre_save


class GuardApp(AppConfig):
    name = "plugin.server"
    label = "focuscrowd"

    def ready(self) -> None:
        """Stop recounting a project's data columns whenever a task is saved.

        That is a seventh of what a task costs. Imports and deletions still count, and a
        campaign's tasks never change their columns.
        """
        from tasks import models

        pre_save.disconnect(
            models.delete_project_summary_data_columns_before_updating_task, models.Task
        )
        post_save.disconnect(models.update_project_summary_data_columns, models.Task)
