-- ARGV: the caps, as mail_caps takes them
-- Reply: {the memory that all mail takes, its cap}
return {memory_of(all_mail().messages, all_mail().bytes), mail_caps(ARGV[1], {}).total}
