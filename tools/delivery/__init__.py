"""Messages to the targets that admins name.

targets   who may send where
letter    what is sent: masked, escaped, and cut to what the target takes
channel   sending it through Apprise
wire      what the other side really answered
"""
