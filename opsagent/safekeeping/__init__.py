"""The secret key, backups and restores.

gate       stops a process that has a wrong key; lets one command have the installation to itself
key_files  the keys in OPSAGENT_HOME
sealed     what the database holds under the key
rotation   moving all of that to another key
backup, restore   the database to a file, and back
archive, tables   that file; rows in a form that suits every engine and release
leftovers  ending the work that was open when the backup was made
successor, holding   what was withdrawn since, by the old database or a record; keeping it back
"""
