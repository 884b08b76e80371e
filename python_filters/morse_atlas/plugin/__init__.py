"""What ParaView needs beyond the filters: their panels and proxies."""
