from django.contrib import admin

from conversations.audit import admin as audit_pages  # noqa: F401  (importing registers them)
from conversations.models import Instruction


@admin.register(Instruction)
class InstructionAdmin(admin.ModelAdmin):
    list_display = ["title", "enabled"]
    search_fields = ["title", "text"]
