from linmed.prepare.ploidy import segment_states as segment_states
