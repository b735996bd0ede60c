"""From a turn's events to the sockets that watch it.

frames     what a client sends and receives
consumer   the socket itself
follower   turns events, which may be lost, late or repeated, into one socket's frames
hub        which sockets watch which session
"""
